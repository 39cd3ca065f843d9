// Shows what the swarmlens command follows, and the state of the connection to it.
import { keepDismissals } from "./dismissals.js";
import { byId } from "./dom.js";
import { notifyOfNeeds } from "./inbox.js";
import type { LiveServer, LiveState } from "./live.js";
import { statusOf } from "./live-status.js";
import { counted, setBlank, showNotice, showSource } from "./messages.js";
import type { Stage } from "./stage.js";

function showOlderButtons(omittedFiles: number): void {
  for (const button of document.querySelectorAll<HTMLElement>("[data-older]")) button.hidden = omittedFiles === 0;
  byId("older-count").textContent = `${counted(omittedFiles, "file")} not read yet`;
}

/** `onSample` is called instead if the command has only the sample to show. */
export async function showLive(stage: Stage, server: LiveServer, onSample: () => void): Promise<void> {
  const { swarm, signal } = await stage.begin({
    readSource: server.readSource,
    prices: () => server.prices,
  });
  notifyOfNeeds(stage, { swarm, signal });
  keepDismissals(swarm);
  let state: LiveState | undefined;

  // The replay may have left out the chosen session, or some of its agents and so of its cost.
  const readChosen = (): void => {
    if (state?.omittedFiles && stage.chosenSessionId !== null) server.open(stage.chosenSessionId);
  };
  stage.addEventListener("select", readChosen, { signal });
  addEventListener("swarm-read", ({ detail }) => server.open(detail.sessionIds), { signal });

  async function listUnread(asked: LiveState): Promise<void> {
    // A failure means that the connection is lost, which the header tells. The next one asks again.
    const sessions = asked.omittedFiles > 0 ? await server.sessions().catch(() => null) : [];
    // The worker may not have read all that the command has sent. If it fails, it says so itself.
    await swarm.tick().catch(() => undefined);
    if (sessions === null || state !== asked || signal.aborted) return;
    stage.unread = sessions.filter(({ omittedFiles }) => omittedFiles > 0);
    stage.settle("what the swarmlens command follows");
    showOlderButtons(stage.unread.length > 0 ? asked.omittedFiles : 0);
  }

  let noticed: string | undefined;
  function describe(now: LiveState): void {
    const { title, detail, tone, notice, blank } = statusOf(now);
    showSource(title, detail, tone);
    setBlank(...blank);
    if (notice !== noticed) showNotice(notice ?? null);
    noticed = notice;
  }

  const stop = server.follow(swarm, (next) => {
    state = next;
    byId("open-live").hidden = state.sample;
    if (state.sample) {
      stop();
      return onSample();
    }
    readChosen();
    describe(state);
    if (state.connection === "live" && !state.backfilling) void listUnread(state);
    else stage.settle(null);
  });
  signal.addEventListener("abort", () => {
    stop();
    showOlderButtons(0);
  });
}
