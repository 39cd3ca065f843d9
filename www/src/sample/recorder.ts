// Writes the records that Claude Code would leave behind. Times are seconds from the moment at which play starts.

export interface TimedRecord {
  /** Epoch milliseconds. */
  at: number;
  /** The relative path of its file. */
  source: string;
  line: string;
}

export class Recorder {
  readonly #records: TimedRecord[] = [];
  readonly #zeroMs: number;
  #seed = 7;

  constructor(zeroMs: number) {
    this.#zeroMs = zeroMs;
  }

  /** In time order. */
  get records(): TimedRecord[] {
    return this.#records.toSorted((a, b) => a.at - b.at);
  }

  /** The same series in every run, so that ids, and links to them, stay the same. */
  random(below: number): number {
    this.#seed = (this.#seed * 48_271) % 2_147_483_647;
    return this.#seed % below;
  }

  hex(length: number): string {
    return Array.from({ length }, () => this.random(16).toString(16)).join("");
  }

  uuid(): string {
    return [8, 4, 4, 4, 12].map((length) => this.hex(length)).join("-");
  }

  timestamp(seconds: number): string {
    return new Date(this.#epochMs(seconds)).toISOString();
  }

  write(seconds: number, source: string, record: object): void {
    this.#records.push({ at: this.#epochMs(seconds), source, line: `${JSON.stringify(record)}\n` });
  }

  #epochMs(seconds: number): number {
    return Math.round(this.#zeroMs + seconds * 1000);
  }
}
