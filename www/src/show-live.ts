// Shows what the swarmlens command follows, and the state of the connection to it.
import { byId } from "./dom.js";
import type { LiveServer, LiveState } from "./live.js";
import { counted, setBlank, showSource } from "./messages.js";
import type { Stage } from "./stage.js";

function describe({ connection, backfilling, paths, stdin, noFolders }: LiveState): void {
  const followed = [...paths.map(({ path }) => path), ...(stdin ? ["standard input"] : [])];
  if (connection === "refused") {
    showSource("Not connected", "This address has no valid token.", "error");
    setBlank("This page may not read your sessions", "Open the full URL that the swarmlens command printed.");
  } else if (connection === "reconnecting") {
    showSource("Reconnecting", "Nothing new arrives until the swarmlens command is back.", "warning");
    setBlank("The swarmlens command does not answer", "Start it again, and this page will pick up by itself.");
  } else if (connection === "connecting" || backfilling) {
    showSource(connection === "connecting" ? "Connecting" : "Reading history", followed.join(", "), "warning");
    setBlank("Reading…", "Sessions appear as soon as they are found.");
  } else {
    showSource("Live", followed.join(", "), "good");
    if (noFolders)
      setBlank("No agent folders yet", "These do not exist. They are watched in case they turn up.", followed);
    else setBlank("Waiting for an agent", "Start one, and it appears here. swarmlens is following:", followed);
  }
}

function showOlderButtons(omittedFiles: number): void {
  for (const button of document.querySelectorAll<HTMLElement>("[data-older]")) button.hidden = omittedFiles === 0;
  byId("older-count").textContent = `${counted(omittedFiles, "file")} not read yet`;
}

/** `onSample` is called instead if the command has only the sample to show. */
export async function showLive(stage: Stage, server: LiveServer, onSample: () => void): Promise<void> {
  const { swarm, signal } = await stage.begin({ readSource: server.readSource });
  let state: LiveState | undefined;

  // The replay may have left out the chosen session, or some of its agents and so of its cost.
  const readChosen = (): void => {
    if (state?.omittedFiles && stage.chosenSessionId !== null) server.open(stage.chosenSessionId);
  };
  stage.addEventListener("select", readChosen, { signal });
  addEventListener("swarm-read", ({ detail }) => detail.sessionIds.forEach(server.open), { signal });

  async function listUnread(asked: LiveState): Promise<void> {
    // A failure means that the connection is lost, which the header tells. The next one asks again.
    const sessions = asked.omittedFiles > 0 ? await server.sessions().catch(() => null) : [];
    if (sessions === null || state !== asked || signal.aborted) return;
    stage.unread = sessions.filter(({ omittedFiles }) => omittedFiles > 0);
    stage.settle("what the swarmlens command follows");
    showOlderButtons(stage.unread.length > 0 ? asked.omittedFiles : 0);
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
