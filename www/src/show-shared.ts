// Shows the run that an html export holds, as it stood when it was exported.
import type { SharedRun } from "../../pkg-template/export/html.js";
import { setBlank, showSource } from "./messages.js";
import type { Stage } from "./stage.js";

export async function showShared(stage: Stage, { now, restore, prices, readSource }: SharedRun): Promise<void> {
  const moment = new Date(now).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  await stage.begin({ restore, prices: () => prices, now: () => now, readSource: readSource ?? undefined });
  showSource(
    "Shared run",
    `As of ${moment}${readSource ? "" : ". Prompts, results, tool inputs and paths were left out"}.`,
  );
  setBlank("This export holds no sessions", "Its input was empty.");
  stage.settle("this export");
}
