// Reads an entry's record back from where it came from.
import type { RecordPlace, SwarmOptions } from "./api.js";
import { helperInstance } from "./engine.js";
import { LoadedFiles } from "./loaded-files.js";
import type { Entry } from "./rows.js";
import type { Runtime } from "./runtime.js";

/** The `part` of an entry whose text is in no one place of its record. */
const NO_PART = 0;
const PROTOBUF_START = 0x0a;

/** A record of text begins with `{`, so its first two bytes tell its encoding. */
function decode(bytes: Uint8Array): string | undefined {
  if (bytes[0] === PROTOBUF_START) return helperInstance("read").call((glue) => glue.otlp_to_json(bytes));
  return new TextDecoder(bytes[0] === 0 ? "utf-16be" : bytes[1] === 0 ? "utf-16le" : "utf-8").decode(bytes);
}

const textOf = (record: string, part: number): string | undefined =>
  helperInstance("read").call((glue) => glue.entry_text(record, part));

/** The whole of the text that an entry previews, given its record. */
export function wholeText(entry: Entry, record: string): string | null {
  if (entry.part === NO_PART) return entry.truncated ? null : entry.preview;
  return textOf(record, entry.part) ?? null;
}

export class Records {
  readonly files = new LoadedFiles();
  readonly #runtime: Runtime;
  readonly #readSource: SwarmOptions["readSource"];

  constructor(runtime: Runtime, { readSource }: SwarmOptions) {
    this.#runtime = runtime;
    this.#readSource = readSource;
  }

  async read({ source, offset, length }: RecordPlace): Promise<string | null> {
    const found =
      (await this.files.read({ source, offset, length })) ?? (await this.#fromHost({ source, offset, length }));
    // No JSON string holds a raw newline, so this can only be the framing of a record that SSE spread over lines.
    const record = (typeof found === "string" ? found : found && decode(found))?.replaceAll("\ndata:", "\n");
    // Anything but a whole record means that the source has changed.
    return record?.startsWith("{") && textOf(record, NO_PART) !== undefined ? record : null;
  }

  async readText(entry: Entry): Promise<string | null> {
    const record = await this.read(entry);
    return record === null ? null : wholeText(entry, record);
  }

  async #fromHost(place: RecordPlace): Promise<Uint8Array | string | null | undefined> {
    try {
      return await this.#readSource?.(place);
    } catch (error) {
      this.#runtime.reportError(error, "The option readSource");
      return null;
    }
  }
}
