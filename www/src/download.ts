// The export menu.
import type { ExportFormat } from "swarmlens";
import { byId, create } from "./dom.js";
import type { Stage } from "./stage.js";

const ENDINGS: Record<ExportFormat, string> = { markdown: "md", trace: "trace.json", otlp: "otlp.json" };
/** Time for the browser to take the file over. */
const KEEP_URL_MS = 60_000;

export async function download(stage: Stage, format: ExportFormat): Promise<void> {
  if (!stage.swarm) return;
  const sessionId = byId<HTMLInputElement>("export-all").checked ? undefined : (stage.sessionId ?? undefined);
  const includeContent = byId<HTMLInputElement>("export-content").checked;
  const text = await stage.swarm.export(format, { sessionId, includeContent });
  const link = create("a");
  link.href = URL.createObjectURL(
    new Blob([text], { type: format === "markdown" ? "text/markdown" : "application/json" }),
  );
  // The whole id, since those of Codex begin with the time.
  link.download = `swarmlens-${sessionId?.replace(/[^\w-]+/g, "-").slice(-120) ?? "sessions"}.${ENDINGS[format]}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_URL_MS);
}
