import type { Page } from "../../model/rows.js";
import { type Answer, unlessDisposed } from "./read.js";

/** The work done in one frame, beyond which no further page is started. */
const SLICE_MS = 2;
/** Between two passes, the rest is this many times the work of the last. */
const REST_FACTOR = 8;
/** The same for a worker's model, where most of the time is spent waiting. */
const WORKER_REST_FACTOR = 2;
/** How soon to look whether a promised page has come. */
export const POLL_MS = 16;

/** A costly pass that only refreshes skips the frames that have already taken this long, but not for ever. */
const BUSY_FRAME_MS = 4;
const LONGEST_SKIP_MS = 400;

const isFrameBusy = (now: number): boolean => now - Number(document.timeline.currentTime) > BUSY_FRAME_MS;

interface Pass<Item> {
  items: Item[];
  cursor: string | null;
  spentMs: number;
  /** Whether its pages are promised, so that it goes on by itself. */
  promised: boolean;
}

/** Reads all the pages of a list, a little in each frame, and again whenever the list may have changed. */
export class Sweep<Item> {
  /** The last whole pass, or what there is of the first. */
  items: readonly Item[] = [];
  /** Whether the first pass is over. */
  complete = false;
  /** What `advance` was given when the last whole pass began. */
  sweptVersion: unknown;

  readonly #readPage: (cursor: string | null) => Answer<Page<Item>>;
  #pass: Pass<Item> | null = null;
  #version: unknown;
  #notBefore = 0;
  #costly = false;

  constructor(readPage: (cursor: string | null) => Answer<Page<Item>>) {
    this.#readPage = readPage;
  }

  /** Does the next slice if it is due. Returns the milliseconds until another is, or null when `items` is current. */
  advance(version: unknown): number | null {
    if (this.#pass?.promised) return POLL_MS;
    if (!this.#pass && this.complete && version === this.sweptVersion) return null;
    const started = performance.now();
    if (started < this.#notBefore) return this.#notBefore - started;
    if (this.#costly && started < this.#notBefore + LONGEST_SKIP_MS && isFrameBusy(started)) return 0;
    if (!this.#pass) {
      this.#pass = { items: [], cursor: null, spentMs: 0, promised: false };
      this.#version = version;
    }

    const pass = this.#pass;
    do {
      const page = this.#readPage(pass.cursor);
      if (page instanceof Promise) {
        void this.#readPromised(pass, page).catch(unlessDisposed);
        return POLL_MS;
      }
      this.#take(pass, page);
    } while (pass.cursor !== null && performance.now() - started < SLICE_MS);
    const ended = performance.now();
    pass.spentMs += ended - started;

    if (pass.cursor !== null) {
      // Other elements that share this sweep leave it alone for the rest of the frame.
      this.#notBefore = ended + 2 * SLICE_MS;
      return 0;
    }
    this.#costly = pass.spentMs > 4 * SLICE_MS;
    this.#finish(pass, pass.spentMs * REST_FACTOR);
    return version === this.#version ? null : this.#notBefore - ended;
  }

  async #readPromised(pass: Pass<Item>, first: Promise<Page<Item>>): Promise<void> {
    const started = performance.now();
    pass.promised = true;
    try {
      this.#take(pass, await first);
      while (pass.cursor !== null) this.#take(pass, await this.#readPage(pass.cursor));
      this.#finish(pass, (performance.now() - started) * WORKER_REST_FACTOR);
    } finally {
      this.#pass = null;
    }
  }

  #take(pass: Pass<Item>, page: Page<Item>): void {
    for (const item of page.items) pass.items.push(item);
    pass.cursor = page.next;
    // Whatever is made from `items` is made again, so they grow in a few large steps.
    if (!this.complete && pass.items.length > 4 * this.items.length) this.items = [...pass.items];
  }

  #finish(pass: Pass<Item>, restMs: number): void {
    const same = pass.items.length === this.items.length && pass.items.every((item, at) => item === this.items[at]);
    if (!same || !this.complete) this.items = pass.items;
    this.complete = true;
    this.sweptVersion = this.#version;
    this.#pass = null;
    this.#notBefore = performance.now() + restMs;
  }
}
