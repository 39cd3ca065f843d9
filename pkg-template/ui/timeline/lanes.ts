// The spans and calls of the lanes on screen, read at the detail that the zoom can show.
import type { Agent, Dispatch, Lane } from "../../model/rows.js";
import { isEnded } from "../../model/status.js";
import type { SwarmModel } from "../api.js";
import { unlessDisposed } from "../shared/read.js";
import { isAgent } from "../shared/roster.js";
import type { Projection } from "./scale.js";

/** Calls that start closer together than this are drawn as one. */
const MERGE_PX = 3;
/** Once a frame has spent this long reading, the other lanes make do with what they had. */
const READ_BUDGET_MS = 3;

interface Kept {
  subject: Agent;
  fromMs: number;
  toMs: number;
  resolution: number;
  lane: Lane;
}

const NO_LANE: Lane = { spans: [], calls: [] };

function workflowLane({ startedAt, endedAt, lastEventAt, status }: Dispatch): Lane {
  if (startedAt === null) return NO_LANE;
  const end = isEnded(status) ? (endedAt ?? lastEventAt) : null;
  return { spans: [{ start: startedAt, end, cause: "spawn", status, inferred: status === "abandoned" }], calls: [] };
}

export class Lanes {
  /** Whether the last `read` left some lane out of date. */
  behind = false;
  #kept = new Map<string, Kept>();
  /** The agents whose lanes are promised. */
  readonly #awaited = new Set<string>();
  readonly #onAnswer: () => void;

  constructor(onAnswer: () => void) {
    this.#onAnswer = onAnswer;
  }

  read(model: SwarmModel, subjects: readonly (Agent | Dispatch | undefined)[], projection: Projection): Lane[] {
    const { widthPx, unitsPerPx } = projection;
    const resolution = 2 ** Math.ceil(Math.log2(unitsPerPx * MERGE_PX));
    const [fromMs, toMs] = [projection.toTime(0), projection.toTime(widthPx)];
    const wanted = { fromMs: projection.toTime(-widthPx / 4), toMs: projection.toTime(widthPx * 1.25), resolution };
    const deadline = performance.now() + READ_BUDGET_MS;
    const before = this.#kept;
    this.#kept = new Map();

    const isCurrent = (kept: Kept | undefined, subject: Agent): boolean =>
      kept?.subject === subject && kept.resolution === resolution && kept.fromMs <= fromMs && kept.toMs >= toMs;
    const agents = subjects.filter((subject) => subject !== undefined && isAgent(subject));
    // New lanes first, then the longest unread, so that a busy lane cannot starve the others.
    const age = new Map([...before.keys()].map((id, index) => [id, index]));
    const read: Kept[] = [];
    this.behind = false;
    for (const subject of agents.toSorted((a, b) => (age.get(a.id) ?? -1) - (age.get(b.id) ?? -1))) {
      const kept = before.get(subject.id);
      const current = isCurrent(kept, subject);
      const due = !current && !this.#awaited.has(subject.id);
      if (due && (read.length === 0 || performance.now() < deadline)) {
        const lane = model.lane(subject.id, { from: wanted.fromMs, to: wanted.toMs, resolution });
        if (!(lane instanceof Promise)) {
          read.push({ subject, ...wanted, lane: lane ?? NO_LANE });
          continue;
        }
        this.#await({ subject, ...wanted }, lane);
      } else this.behind ||= due;
      if (kept) this.#kept.set(subject.id, kept);
    }
    for (const kept of read) this.#kept.set(kept.subject.id, kept);

    return subjects.map((subject) => {
      if (!subject) return NO_LANE;
      return isAgent(subject) ? (this.#kept.get(subject.id)?.lane ?? NO_LANE) : workflowLane(subject);
    });
  }

  #await(asked: Omit<Kept, "lane">, answer: Promise<Lane | undefined>): void {
    const { id } = asked.subject;
    this.#awaited.add(id);
    void answer
      .then((lane = NO_LANE) => this.#kept.set(id, { ...asked, lane }), unlessDisposed)
      .finally(() => {
        this.#awaited.delete(id);
        this.#onAnswer();
      });
  }
}
