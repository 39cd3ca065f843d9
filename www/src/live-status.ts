// Puts the state of the command and its inputs into words: what has happened, and what to do.
import type { InputStatus, LiveState } from "./live.js";
import type { Tone } from "./messages.js";

export interface LiveStatus {
  /** For the header. */
  title: string;
  detail: string;
  tone: Tone;
  /** What the header may have no room for, and the user must not miss. */
  notice?: string;
  /** For when there is no session to show. */
  blank: [title: string, text: string, lines?: string[]];
}

const READING: LiveStatus["blank"] = ["Reading…", "Sessions appear as soon as they are found."];

const START_AGAIN = "To see more, start swarmlens again: this page picks up by itself.";

const trouble = (title: string, detail: string, tone: Tone, heading = title): LiveStatus => ({
  title,
  detail,
  tone,
  notice: detail,
  blank: [heading, detail],
});

const isOver = ({ state }: InputStatus): boolean => state === "ended" || state === "failed";

function whileConnected({ paths, inputs, session, noFolders, omittedFiles }: LiveState): LiveStatus {
  const followed = [
    ...paths.map(({ path }) => path),
    ...inputs.filter((input) => !isOver(input)).map(({ name }) => name),
  ];
  const messages = inputs.flatMap(({ message }) => message ?? []).join(" ");
  if (followed.length === 0 && inputs.length > 0) {
    return inputs.some(({ state }) => state === "failed")
      ? trouble("Feed stopped", `${messages} ${START_AGAIN}`, "error")
      : trouble("Ended", `${messages} ${START_AGAIN}`, "warning", "The input has ended");
  }
  if (inputs.some((input) => isOver(input) || input.state === "dropping"))
    return trouble("Partly live", messages, "warning");
  if (inputs.some(({ state }) => state === "connecting"))
    return trouble("Connecting", messages || followed.join(", "), "warning");
  if (session && !session.found) {
    const remedy = `Nothing of the session ${session.id} has turned up. Check the id, or start swarmlens without --session.`;
    return { ...trouble("No such session yet", remedy, "warning"), notice: undefined };
  }
  const live = { title: "Live", detail: followed.join(", "), tone: "good" } as const;
  if (noFolders)
    return {
      ...live,
      blank: ["No agent folders yet", "These do not exist. They are watched in case they turn up.", followed],
    };
  const older = omittedFiles > 0 ? "Earlier sessions have not been read. " : "";
  return {
    ...live,
    blank: ["Waiting for an agent", `${older}Start an agent, and it appears here. swarmlens is following:`, followed],
  };
}

export function statusOf(state: LiveState): LiveStatus {
  const { connection, backfilling, paths, inputs, stoppedBecause } = state;
  if (connection === "refused") {
    const remedy = "Open the full URL that the swarmlens command printed.";
    return {
      title: "Not connected",
      detail: "This address has no valid token. Use the one that was printed last.",
      tone: "error",
      blank: ["This page may not read your sessions", remedy],
    };
  }
  if (connection === "stopped") return trouble("Stopped", stoppedBecause ?? "", "error");
  if (connection === "reconnecting") {
    const detail = "Nothing new arrives until the swarmlens command is started again.";
    return {
      title: "Reconnecting",
      detail,
      tone: "warning",
      blank: ["The swarmlens command does not answer", "Start it again, and this page will pick up by itself."],
    };
  }
  if (connection === "live" && !backfilling) return whileConnected(state);
  const detail = [...paths.map(({ path }) => path), ...inputs.map(({ name }) => name)].join(", ");
  return { title: backfilling ? "Reading history" : "Connecting", detail, tone: "warning", blank: READING };
}
