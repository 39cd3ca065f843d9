// Plays the sample as a live run.
import { byId } from "./dom.js";
import { notifyOfNeeds } from "./inbox.js";
import { showSource } from "./messages.js";
import { SamplePlayer } from "./sample/player.js";
import type { Stage } from "./stage.js";

const STEP_MS = 100;
const MADE_UP = "Made up: no real agents ran. Drop your own transcripts anywhere.";

export async function showSample(stage: Stage): Promise<void> {
  const player = new SamplePlayer(Date.now());
  const { swarm, signal } = await stage.begin({ readSource: player.readSource }, (empty) =>
    player.playUntil(empty, Date.now()),
  );
  notifyOfNeeds(stage, { swarm, signal });
  const replay = byId("replay");
  const step = async (): Promise<void> => {
    // A model that fails says so itself, and one that was replaced has no more use.
    if ((await player.playUntil(swarm, Date.now()).catch(() => false)) || signal.aborted) return;
    clearInterval(timer);
    showSource("Sample run", MADE_UP);
    replay.hidden = false;
  };
  const timer = setInterval(step, STEP_MS);
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    replay.hidden = true;
  });
  showSource("Sample run", MADE_UP, "good");
  stage.settle("the sample");
}
