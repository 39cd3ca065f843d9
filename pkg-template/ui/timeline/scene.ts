// Gathers what the canvas shows for the rows on screen.
import type { SwarmModel } from "../api.js";
import { ancestorsOf } from "../shared/forest.js";
import type { OutlineRow } from "../shared/outline.js";
import { isAgent, rosterOf } from "../shared/roster.js";
import type { Lanes } from "./lanes.js";
import { layOutLane } from "./layout.js";
import type { Marks } from "./marks.js";
import type { PaintedLane } from "./paint.js";
import type { Projection } from "./scale.js";

export interface SceneInput {
  model: SwarmModel;
  lanes: Lanes;
  marks: Marks;
  rows: readonly OutlineRow[];
  projection: Projection;
  nowMs: number;
  /** The keys of the rows whose links stand out. */
  emphasised: readonly (string | null | undefined)[];
}

export function composeScene({ model, lanes, marks, rows, projection, nowMs, emphasised }: SceneInput): PaintedLane[] {
  const roster = rosterOf(model);
  const subjects = rows.map(({ key }) => roster.subject(key));
  const laneOf = new Map(rows.map(({ key }, index) => [key, index]));
  const marked = marks.read(
    model,
    rows.map(({ key }) => key),
  );
  return lanes.read(model, subjects, projection).map((lane, index) => {
    const { key, node, matched } = rows[index]!;
    const subject = subjects[index];
    const parent = [...ancestorsOf(node)].find(({ kind }) => kind !== "phase");
    return {
      ...layOutLane(lane, marked[index]!, subject?.lastEventAt ?? null, projection, nowMs),
      parentLane: parent && parent.kind !== "session" ? (laneOf.get(parent.key) ?? -1) : null,
      linkInferred: !!subject && isAgent(subject) && subject.linkInferred,
      isWorkflow: node.kind === "workflow",
      emphasised: emphasised.includes(key),
      faded: !matched,
    };
  });
}
