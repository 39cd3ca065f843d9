// One search through the whole texts of every session, which reads only as far as hits are wanted.
import type { TextMatch } from "../../model/api.js";
import type { Session } from "../../model/rows.js";
import type { SwarmModel } from "../api.js";
import { isDisposed } from "../shared/read.js";

const HITS_AT_A_TIME = 100;

export interface Hit extends TextMatch {
  sessionId: string;
}

export class Hunt {
  readonly words: string;
  readonly hits: Hit[] = [];
  /** `paused` has found all that was wanted, and `more` goes on. */
  state: "searching" | "paused" | "done" | "cancelled" | "failed" = "searching";
  failure: unknown;
  /** The latest first, as they were when the search began. */
  readonly sessions: readonly Session[];
  sessionsDone = 0;
  /** Entries of which only the preview could be searched. */
  unreadable = 0;

  readonly #stop = new AbortController();
  readonly #onChange: () => void;
  readonly #coming: AsyncIterator<Hit>;

  constructor(model: SwarmModel, words: string, onChange: () => void) {
    this.words = words;
    this.sessions = model.getSnapshot().sessions.toSorted((a, b) => (b.lastEventAt ?? 0) - (a.lastEventAt ?? 0));
    this.#onChange = onChange;
    this.#coming = this.#hitsIn(model);
    void this.more();
  }

  async more(): Promise<void> {
    this.state = "searching";
    this.#onChange();
    try {
      for (let wanted = HITS_AT_A_TIME; wanted > 0; wanted--) {
        const { done, value } = await this.#coming.next();
        if (this.#stop.signal.aborted) return;
        if (done) return this.#enter("done");
        this.hits.push(value);
        this.#onChange();
      }
      this.#enter("paused");
    } catch (error) {
      this.failure = error;
      this.#enter(this.#stop.signal.aborted || isDisposed(error) ? "cancelled" : "failed");
    }
  }

  cancel(): void {
    if (this.state === "searching") this.#enter("cancelled");
    this.#stop.abort();
  }

  #enter(state: Hunt["state"]): void {
    this.state = state;
    this.#onChange();
  }

  async *#hitsIn(model: SwarmModel): AsyncGenerator<Hit> {
    const options = { signal: this.#stop.signal, onUnreadable: () => void this.unreadable++ };
    for (const { id: sessionId } of this.sessions) {
      for await (const match of await model.findText(this.words, { ...options, sessionId }))
        yield { ...match, sessionId };
      this.sessionsDone++;
      this.#onChange();
    }
  }
}
