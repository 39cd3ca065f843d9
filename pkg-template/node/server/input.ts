// A stream that the command reads for its pages: standard input, or a URL.
import { setImmediate } from "node:timers/promises";
import { sessionsIn } from "../classify.js";
import { reasonOf } from "../errors.js";
import { processRecord } from "../processes.js";
import type { InputStatus } from "./protocol.js";
import { Spool, freshSource } from "./spool.js";

const WINDOW_BYTES = 2 * 1024 * 1024;
/** Keeps the rest of a record that was lost from running into what came before the loss. */
const LINE_END = Buffer.from("\n");

export class Input {
  readonly #name: string;
  readonly #say: (message: string) => void;
  readonly #bytes: Spool;
  /** Says that its sessions are over, once it has ended. */
  readonly #ends = new Spool(freshSource("ends"));
  #status: Omit<InputStatus, "name"> = { state: "open", message: null };
  #lostBytes = 0;
  #lossReason = "";
  #isLosing = false;

  /** `name` is for people, and `source` for the model. `say` gets each new message. */
  constructor(name: string, source: string, say: (message: string) => void) {
    this.#name = name;
    this.#say = say;
    this.#bytes = new Spool(freshSource(source));
  }

  get spools(): Spool[] {
    return [this.#bytes, this.#ends];
  }

  get status(): InputStatus {
    const { state, message } = this.#status;
    if (this.#lostBytes === 0) return { name: this.#name, state, message };
    const loss = `${this.#lostBytes} bytes of ${this.#name} were dropped: ${this.#lossReason}.`;
    return {
      name: this.#name,
      state: state === "open" ? "dropping" : state,
      message: `${message ?? ""} ${loss}`.trim(),
    };
  }

  /** Never throws: bytes that cannot be kept are dropped, since a producer whose pipe is not drained would hang. */
  take(bytes: Uint8Array): void {
    try {
      this.#bytes.append(this.#isLosing ? Buffer.concat([LINE_END, bytes]) : bytes, Date.now());
      this.#isLosing = false;
    } catch (error) {
      this.#lossReason = `${reasonOf(error)}. Free some space, or set TMPDIR to another folder`;
      if (this.#lostBytes === 0)
        this.#say(`Cannot keep ${this.#name}, so it is read and dropped: ${this.#lossReason}.`);
      this.#lostBytes += bytes.length;
      this.#isLosing = true;
    }
  }

  setState(state: InputStatus["state"], message: string | null): void {
    if (message !== null && message !== this.#status.message) this.#say(message);
    this.#status = { state, message };
  }

  /** Its producer is gone, and so are the agents that it ran. */
  async end(state: "ended" | "failed", message: string): Promise<void> {
    this.#bytes.finish();
    const sessions = await this.#sessions();
    const now = Date.now();
    try {
      this.#ends.append(Buffer.from([...sessions].map((id) => processRecord(id, false, now)).join("")), now);
    } catch {
      // The disk is full. Silence will end the agents.
    }
    this.setState(state, message);
  }

  async #sessions(): Promise<Set<string>> {
    const { source, size } = this.#bytes;
    const sessions = new Set<string>();
    for (let offset = 0; offset < size; offset += WINDOW_BYTES) {
      const window = this.#bytes.read({ source, offset, length: Math.min(WINDOW_BYTES, size - offset) });
      for (const { id } of window ? sessionsIn(source, window) : []) sessions.add(id);
      await setImmediate();
    }
    return sessions;
  }
}
