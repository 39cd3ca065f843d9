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

/** `onSample` is called instead if the command has only the sample to show. */
export async function showLive(stage: Stage, server: LiveServer, onSample: () => void): Promise<void> {
  const { swarm, signal } = await stage.begin({ readSource: server.readSource });
  const older = byId("show-older");
  // The replay may have left out the chosen session, or some of its agents and so of its cost.
  const readChosen = (): void => {
    if (!older.hidden && stage.chosenSessionId !== null) server.open(stage.chosenSessionId);
  };
  stage.addEventListener("select", readChosen, { signal });
  const stop = server.follow(swarm, (state) => {
    byId("open-live").hidden = state.sample;
    older.hidden = state.omittedFiles === 0;
    byId("older-count").textContent = `${counted(state.omittedFiles, "file")} not read yet`;
    readChosen();
    if (!state.sample) return describe(state);
    stop();
    onSample();
  });
  signal.addEventListener("abort", () => {
    stop();
    older.hidden = true;
  });
}
