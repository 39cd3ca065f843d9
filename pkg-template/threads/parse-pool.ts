// Parses the files of a load on other threads, ahead of the model, which takes them in their own order.
// Whatever a thread cannot do is left to the caller, which then reads that file as it would have without threads.
import { Channel, type Envelope } from "./channel.js";
import { receive } from "./endpoint.js";
import type { FileToParse, ParsedPiece, ParserSetup, ParserSide } from "./parse-protocol.js";
import { script } from "./parser-script.js";
import { spawn, watchThread } from "./thread.js";

const MIB = 2 ** 20;
/** Less is read sooner than threads start. */
const LEAST_BYTES = 64 * MIB;
/** A file's events are handed over together, so a larger one would hold up the model, and its progress. */
const MOST_FILE_BYTES = 128 * MIB;
/** The model's own share of the work is done on one thread, which more parsers would only wait for. */
const MOST_THREADS = 4;
const JOB_BYTES = 4 * MIB;
const JOB_FILES = 64;
const JOBS_AHEAD_PER_THREAD = 4;

interface Job {
  files: FileToParse[];
  bytes: number;
  /** From when it is sent until its last file is taken. */
  parsed?: Promise<(ParsedPiece[] | undefined)[]>;
}

function threadsFor(bytes: number): number {
  const cores =
    globalThis.navigator?.hardwareConcurrency ??
    globalThis.process?.getBuiltinModule?.("node:os").availableParallelism() ??
    1;
  return cores < 2 || bytes < LEAST_BYTES ? 0 : Math.min(Math.max(cores - 1, 2), MOST_THREADS);
}

class ParserThread {
  waitingBytes = 0;
  readonly #thread = spawn(script);
  readonly #channel = new Channel<ParserSide>(this.#thread.endpoint, "parser");
  readonly #over = new AbortController();

  constructor(setup: ParserSetup) {
    const { endpoint } = this.#thread;
    receive(endpoint, (message: Envelope) => this.#channel.take(message, {}), this.#over.signal);
    watchThread(endpoint, true, () => this.stop(), this.#over.signal);
    this.#channel.call("setUp", setup).catch(() => this.stop());
  }

  async parse({ files, bytes }: Job): NonNullable<Job["parsed"]> {
    this.waitingBytes += bytes;
    const parsed = await this.#channel.call("parse", files).catch(() => []);
    this.waitingBytes -= bytes;
    return parsed;
  }

  stop(): void {
    this.#channel.close(new Error("The thread has stopped."));
    this.#over.abort();
    this.#thread.stop();
  }
}

export class ParsePool {
  readonly #threads: ParserThread[] = [];
  readonly #jobs: Job[] = [];
  /** By a file's index: the index of its job, and its own in that. */
  readonly #places = new Map<number, [job: number, file: number]>();
  #jobsSent = 0;

  /** `files` has a gap for each source that is not a file. `threads` is chosen by their size unless it is given. */
  constructor(files: readonly (FileToParse | undefined)[], setup: () => ParserSetup, threads: number | undefined) {
    for (const [index, file] of files.entries()) if (file && file.size <= MOST_FILE_BYTES) this.#add(index, file);
    const bytes = this.#jobs.reduce((sum, job) => sum + job.bytes, 0);
    const count = Math.min(threads ?? threadsFor(bytes), this.#jobs.length);
    try {
      while (this.#threads.length < count) this.#threads.push(new ParserThread(setup()));
    } catch {
      // There are no workers here, or no more.
    }
    if (this.#threads.length === 0) this.#places.clear();
    this.#sendAhead(0);
  }

  has(index: number): boolean {
    return this.#places.has(index);
  }

  /** Files must be taken in their order. Never rejects. */
  async take(index: number): Promise<ParsedPiece[] | undefined> {
    const place = this.#places.get(index);
    if (!place) return undefined;
    const [jobIndex, fileIndex] = place;
    this.#sendAhead(jobIndex);
    const job = this.#jobs[jobIndex] as Job;
    const parsed = await job.parsed;
    if (fileIndex === job.files.length - 1) job.parsed = undefined;
    return parsed?.[fileIndex];
  }

  close(): void {
    for (const thread of this.#threads) thread.stop();
  }

  #add(index: number, file: FileToParse): void {
    let job = this.#jobs.at(-1);
    if (!job || job.bytes >= JOB_BYTES || job.files.length >= JOB_FILES)
      this.#jobs.push((job = { files: [], bytes: 0 }));
    this.#places.set(index, [this.#jobs.length - 1, job.files.length]);
    job.files.push(file);
    job.bytes += file.size;
  }

  #sendAhead(current: number): void {
    const until = current + this.#threads.length * JOBS_AHEAD_PER_THREAD;
    for (const job of this.#jobs.slice(this.#jobsSent, until)) {
      const idlest = this.#threads.reduce((best, each) => (each.waitingBytes < best.waitingBytes ? each : best));
      job.parsed = idlest.parse(job);
      this.#jobsSent += 1;
    }
  }
}
