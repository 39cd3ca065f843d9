// swarmlens export --format html
import { type HtmlOptions, type StandaloneScript, missingNote, toHtml } from "../export/html.js";
import type { Swarm } from "../model/api.js";
import { say } from "./say.js";

export async function htmlPieces(swarm: Swarm, options: HtmlOptions): Promise<string[]> {
  await import(new URL("../viewer/standalone.js", import.meta.url).href);
  const { pieces, missing } = await toHtml((globalThis as unknown as StandaloneScript).swarmlensPage, swarm, options);
  if (missing > 0) say(`warning: ${missingNote(missing)}`);
  return pieces;
}
