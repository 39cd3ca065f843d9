// Carries the input of one load or connection to the worker, no faster than the worker reads it.
import { wasmBase64 } from "../generated/wasm-base64.js";
import type { Input } from "../model/api.js";
import { checkIngestOptions } from "../model/checks.js";
import { coreOptions } from "../model/core-options.js";
import type { SwarmError } from "../model/errors.js";
import { inputBytes } from "../model/input.js";
import type { Intake, IntakeOptions, Replay } from "../model/intake.js";
import type { OpenFile } from "../model/load-file.js";
import type { ParserSetup } from "../threads/parse-protocol.js";
import type { Link } from "./link.js";

/** Enough to keep the worker busy while the page draws, and little for a read to wait behind. */
const MOST_UNREAD_BYTES = 8 * 2 ** 20;
/** What a message counts for, beside its bytes. */
const MESSAGE_BYTES = 8 * 2 ** 10;

let lastReplay = 0;

/** Cloning a view would copy the whole of its buffer. */
export function cloneable(input: Input): string | Uint8Array {
  if (typeof input === "string") return input;
  const bytes = inputBytes(input);
  return bytes.byteLength === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes);
}

export class RemoteIntake implements Intake {
  readonly #link: Link;
  readonly #unread: Promise<void>[] = [];
  #unreadBytes = 0;
  #refusal: SwarmError | undefined;
  #close: ((failure: SwarmError) => void) | undefined;

  constructor(link: Link) {
    this.#link = link;
  }

  /** The worker's refusal comes later, and closes the job. */
  ingest(input: Input, { replay, ...options }: IntakeOptions): void {
    this.#link.check();
    checkIngestOptions(options);
    const sent = cloneable(input);
    const size = sent.length + MESSAGE_BYTES;
    const read = this.#link
      .call("ingest", sent, options, replay?.id)
      .catch((error: unknown) => this.#refuse(error as SwarmError))
      .then(() => {
        this.#unreadBytes -= size;
        void this.#unread.shift();
      });
    this.#unreadBytes += size;
    this.#unread.push(read);
  }

  ready(): Promise<void> | undefined {
    return this.#unreadBytes > MOST_UNREAD_BYTES ? this.#unread[0] : undefined;
  }

  /** Resolves when the snapshot reflects all that was given, with the error if some of it was refused. */
  async caughtUp(): Promise<SwarmError | undefined> {
    try {
      await this.#link.call("catchUp");
    } catch (error) {
      this.#refuse(error as SwarmError);
    }
    return this.#refusal;
  }

  end(source: string): void {
    this.#link.tell("end", source);
  }

  beginReplay(owner: string | undefined, announce: boolean): Replay {
    this.#link.check();
    const id = ++lastReplay;
    this.#link.tell("beginReplay", id, owner, announce);
    return { id, done: () => this.#link.tell("endReplay", id) };
  }

  report(...args: Parameters<Intake["report"]>): void {
    this.#link.tell("report", ...args);
  }

  keepFile(source: string, file: OpenFile, owner: string | undefined): void {
    this.#link.files.keep(source, file, owner);
  }

  whileOwned(owner: string | undefined, close: (failure?: SwarmError) => void): () => void {
    this.#close = close;
    return this.#link.jobs.add(owner, close);
  }

  parserSetup(): ParserSetup {
    return { wasm: wasmBase64, options: coreOptions(this.#link.options) };
  }

  freshName(prefix: string): string {
    return this.#link.jobs.freshName(prefix);
  }

  guard(callback: () => void): void {
    this.#link.guard(callback);
  }

  #refuse(error: SwarmError): void {
    if (this.#refusal || error.code === "disposed") return;
    this.#refusal = error;
    this.#close?.(error);
  }
}
