// The export menu.
import type { ExportFormat } from "swarmlens";
import { type StandaloneScript, missingNote, toHtml } from "../../pkg-template/export/html.js";
import { byId, create } from "./dom.js";
import { showNotice } from "./messages.js";
import type { Stage } from "./stage.js";

export type Format = ExportFormat | "html";

const FILES: Record<Format, { ending: string; type: string }> = {
  html: { ending: "html", type: "text/html" },
  markdown: { ending: "md", type: "text/markdown" },
  trace: { ending: "trace.json", type: "application/json" },
  otlp: { ending: "otlp.json", type: "application/json" },
};
/** Time for the browser to take the file over. */
const KEEP_URL_MS = 60_000;

async function standalonePage(): Promise<string> {
  const defined = globalThis as Partial<StandaloneScript>;
  if (!defined.swarmlensPage) {
    const script = Object.assign(create("script"), { src: "standalone.js" });
    await new Promise((resolve) => {
      for (const type of ["load", "error"]) script.addEventListener(type, resolve);
      document.head.append(script);
    });
  }
  if (defined.swarmlensPage) return defined.swarmlensPage;
  throw new Error(
    "Nothing was exported: the viewer could not load its standalone.js. Is the swarmlens command still running?",
  );
}

export async function download({ swarm, sessionId: shown, prices }: Stage, format: Format): Promise<void> {
  if (!swarm) return;
  const sessionId = byId<HTMLInputElement>("export-all").checked ? undefined : (shown ?? undefined);
  const options = { sessionId, includeContent: byId<HTMLInputElement>("export-content").checked };
  const { pieces, missing } =
    format === "html"
      ? await toHtml(await standalonePage(), swarm, { ...options, now: Date.now(), prices: prices() })
      : { pieces: [await swarm.export(format, options)], missing: 0 };
  if (missing > 0) showNotice(missingNote(missing));
  const { ending, type } = FILES[format];
  const link = create("a");
  link.href = URL.createObjectURL(new Blob(pieces, { type }));
  // The whole id, since those of Codex begin with the time.
  link.download = `swarmlens-${sessionId?.replace(/[^\w-]+/g, "-").slice(-120) ?? "sessions"}.${ending}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_URL_MS);
}
