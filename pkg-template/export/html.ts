// One file that opens offline as the viewer: its page, a saved model, and on request the records with the whole texts.
import type { Answering } from "../model/answering.js";
import type { Price, RecordPlace, Swarm } from "../model/api.js";
import { fromBase64, toBase64 } from "../model/base64.js";
import type { Entry, Page } from "../model/rows.js";
import { formatPlural } from "../text/figures.js";
import type { ExportOptions } from "./index.js";

const ENTRIES_PER_PAGE = 2000;
/** Records are asked for this many at a time, since their source may be a server. */
const READS_AT_ONCE = 16;
/** A multiple of three, so that the pieces of base64 join up. */
const PIECE_BYTES = 3 * 2 ** 20;
const END_OF_BODY = "</body>";

/** A model, in a worker or not. */
type Model = Pick<Swarm, "getSnapshot" | "read"> & Answering<"history" | "save" | "usage">;

export interface HtmlOptions extends ExportOptions {
  /** The page shows the model as of this time. */
  now: number;
  /** Those that come before the built-in ones. The page gets only those of the models that it shows. */
  prices: Record<string, Price>;
}

/** What `standalone.js` defines. It is a script, since a page on file:// can fetch nothing else. */
export interface StandaloneScript {
  /** The viewer as one file. */
  swarmlensPage: string;
}

export const missingNote = (missing: number): string =>
  `The export has only the previews of ${formatPlural(missing, "record")}, whose source could not be read again.`;

const keyOf = ({ source, offset }: RecordPlace): string => `${offset}:${source}`;

/** One entry for each record, in the order of their sources. */
async function entriesOf(swarm: Model, sessionId: string | undefined): Promise<Entry[]> {
  const entries = new Map<string, Entry>();
  for (const agent of swarm.getSnapshot().agents) {
    if (agent.sessionId !== (sessionId ?? agent.sessionId)) continue;
    let cursor: string | null = null;
    do {
      const page: Page<Entry> = await swarm.history(agent.id, { limit: ENTRIES_PER_PAGE, cursor });
      for (const entry of page.items) entries.set(keyOf(entry), entry);
      cursor = page.next;
    } while (cursor !== null);
  }
  return [...entries.values()].toSorted((a, b) => a.source.localeCompare(b.source) || a.offset - b.offset);
}

/** Gzipped lines of `[key, record]`, and how many records were out of reach. */
async function packRecords(
  swarm: Model,
  sessionId: string | undefined,
): Promise<{ bytes: Uint8Array; missing: number }> {
  const entries = await entriesOf(swarm, sessionId);
  let missing = 0;
  const lines = new ReadableStream<string>({
    async pull(controller) {
      const batch = entries.splice(0, READS_AT_ONCE);
      const records = await Promise.all(batch.map(swarm.read));
      missing += records.filter((record) => record === null).length;
      controller.enqueue(batch.map((entry, index) => `${JSON.stringify([keyOf(entry), records[index]])}\n`).join(""));
      if (entries.length === 0) controller.close();
    },
  });
  const packed = lines.pipeThrough(new TextEncoderStream()).pipeThrough(new CompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  return { bytes, missing };
}

/** Base64 holds no markup, so nothing that an agent wrote can end the element. */
function* dataBlock(attributes: string, bytes: Uint8Array): Generator<string> {
  yield `<script type="application/octet-stream" ${attributes}>`;
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) yield toBase64(bytes.subarray(at, at + PIECE_BYTES));
  yield "</script>\n";
}

/** `page` is the viewer as one file. `missing` counts the records that were out of reach. */
export async function toHtml(
  page: string,
  swarm: Model,
  options: HtmlOptions,
): Promise<{ pieces: string[]; missing: number }> {
  const { sessionId, includeContent = false, now } = options;
  const model = await swarm.save({ sessionId, includeContent });
  const records = includeContent ? await packRecords(swarm, sessionId) : null;
  const used = new Set((await swarm.usage({ sessionId, groupBy: ["model"] })).map(({ key }) => key.model));
  const prices = Object.fromEntries(Object.entries(options.prices).filter(([name]) => used.has(name)));
  const end = page.lastIndexOf(END_OF_BODY);
  const pieces = [
    page.slice(0, end),
    ...dataBlock(`id="saved-model" data-now="${now}"`, model),
    ...dataBlock(`id="saved-prices"`, new TextEncoder().encode(JSON.stringify(prices))),
    ...(records ? dataBlock(`id="saved-records"`, records.bytes) : []),
    page.slice(end),
  ];
  return { pieces, missing: records?.missing ?? 0 };
}

async function unpackRecords(base64: string): Promise<Map<string, string | null>> {
  const unpacked = new Blob([fromBase64(base64)]).stream().pipeThrough(new DecompressionStream("gzip"));
  const lines = (await new Response(unpacked).text()).split("\n").filter(Boolean);
  return new Map(lines.map((line) => JSON.parse(line) as [string, string | null]));
}

export interface SharedRun {
  now: number;
  restore: Uint8Array;
  prices: Record<string, Price>;
  /** Null when the export has no content. */
  readSource: ((place: RecordPlace) => Promise<string | null>) | null;
}

/** What `toHtml` put into a page. Null for any other page. */
export function sharedRunIn(page: Document): SharedRun | null {
  const [model, packed] = [page.getElementById("saved-model"), page.getElementById("saved-records")];
  if (!model) return null;
  const prices = fromBase64(page.getElementById("saved-prices")?.textContent ?? "");
  let records: ReturnType<typeof unpackRecords> | undefined;
  return {
    now: Number(model.dataset["now"]),
    restore: fromBase64(model.textContent),
    prices: JSON.parse(new TextDecoder().decode(prices) || "{}") as SharedRun["prices"],
    readSource:
      packed && (async (place) => (await (records ??= unpackRecords(packed.textContent))).get(keyOf(place)) ?? null),
  };
}
