// Feeds the sample to a model as its time comes, and keeps the files so that full texts can be read.
import type { RecordPlace } from "swarmlens";
import type { WorkerSwarm } from "swarmlens/worker";
import type { TimedRecord } from "./recorder.js";
import { makeSample } from "./story.js";

export class SamplePlayer {
  readonly #coming: TimedRecord[];
  readonly #files = new Map<string, string>();

  constructor(startMs: number) {
    this.#coming = makeSample(startMs);
  }

  readonly readSource = ({ source, offset, length }: RecordPlace): Uint8Array =>
    new TextEncoder().encode(this.#files.get(source)).subarray(offset, offset + length);

  /** Whether any record is still to come. */
  async playUntil(swarm: WorkerSwarm, nowMs: number): Promise<boolean> {
    const given: Promise<void>[] = [];
    while (this.#coming[0] && this.#coming[0].at <= nowMs) {
      const { at, source, line } = this.#coming.shift()!;
      this.#files.set(source, (this.#files.get(source) ?? "") + line);
      given.push(swarm.ingest(line, { source, at }));
    }
    await Promise.all(given);
    return this.#coming.length > 0;
  }
}
