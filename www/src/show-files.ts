// Shows files or a folder, with progress and a way to stop.
import type { LoadProgress, Loadable } from "swarmlens";
import { placeOf, worstFirst } from "./diagnostics.js";
import { keepDismissals } from "./dismissals.js";
import { byId } from "./dom.js";
import { counted, megabytes, messageOf, setBlank, showNotice, showSource } from "./messages.js";
import type { Stage } from "./stage.js";

const LISTED_PROBLEMS = 3;
const FORMATS =
  "swarmlens reads the transcripts, hook logs and streams of Claude Code, Codex and other agents, and OpenTelemetry traces.";

function showProgress({ bytesDone, bytesTotal, sourcesDone, sourcesTotal }: LoadProgress): void {
  if (bytesTotal) byId<HTMLProgressElement>("progress-bar").value = bytesDone / bytesTotal;
  const bytes = bytesTotal === null ? megabytes(bytesDone) : `${megabytes(bytesDone)} of ${megabytes(bytesTotal)}`;
  byId("progress-text").textContent =
    `${bytes} · ${sourcesDone.toLocaleString("en-US")} of ${counted(sourcesTotal, "file")}`;
}

/** Tells the pages that sum up or search that they lack something, until `replaced` aborts. */
function offerToReadAgain(readAgain: () => unknown, replaced: AbortSignal): void {
  for (const note of document.querySelectorAll<HTMLElement>(".cut-short")) {
    note.hidden = false;
    note.querySelector("button")?.addEventListener("click", readAgain, { signal: replaced });
    replaced.addEventListener("abort", () => (note.hidden = true));
  }
}

export async function showFiles(stage: Stage, name: string, inputs: Promise<Loadable[]> | Loadable[]): Promise<void> {
  const { swarm, signal: replaced } = await stage.begin();
  keepDismissals(swarm);
  const cancel = new AbortController();
  const over = new AbortController();
  const signal = AbortSignal.any([replaced, cancel.signal]);
  const finish = (): void => {
    over.abort();
    byId("progress").hidden = true;
  };
  replaced.addEventListener("abort", finish, { signal: over.signal });
  byId("cancel").addEventListener("click", () => cancel.abort(), { signal: over.signal });
  byId("progress").hidden = false;
  byId("progress-bar").removeAttribute("value");
  byId("progress-text").textContent = "Looking for files…";
  showSource("Reading", name);
  setBlank("Reading…", "Sessions appear as soon as they are found.");

  let failure: string | null = null;
  try {
    await swarm.load(await inputs, { signal, onProgress: showProgress });
  } catch (error) {
    failure = cancel.signal.aborted ? "Reading was cancelled." : `Reading stopped: ${messageOf(error)}`;
  }
  if (replaced.aborted) return;
  finish();

  const { sessions, diagnostics } = swarm.getSnapshot();
  showSource(failure === null ? "Opened" : "Partly read", `${name} · ${counted(sessions.length, "session")}`);
  if (failure !== null && sessions.length > 0) showNotice(`${failure} What is shown is incomplete.`);
  if (failure !== null) offerToReadAgain(() => showFiles(stage, name, inputs), replaced);
  stage.settle(failure === null ? name : "what was read");
  const problems = worstFirst(diagnostics).slice(0, LISTED_PROBLEMS);
  setBlank(
    "No agent sessions found",
    failure ?? FORMATS,
    problems.map((each) => `${placeOf(each)}: ${each.message}`),
  );
}
