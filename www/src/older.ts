// The list of sessions that the command left out of its replay, from which one can be opened.
import { byId, create, fillList } from "./dom.js";
import type { LiveServer, WatchedSession } from "./live.js";
import { counted, megabytes } from "./messages.js";

/** Resolves to the id of the session that was chosen, or null. */
export async function chooseOlderSession(server: LiveServer): Promise<string | null> {
  const sessions = (await server.sessions()).filter(({ omittedFiles }) => omittedFiles > 0);
  const dialog = byId<HTMLDialogElement>("older");
  const filter = byId<HTMLInputElement>("older-filter");

  const choice = ({ id, project, modifiedAt, files, bytes }: WatchedSession): HTMLElement[] => {
    const facts = [new Date(modifiedAt).toLocaleString(), counted(files, "file"), megabytes(bytes), id];
    const button = create("button", project ?? "No project", create("small", facts.join(" · ")));
    button.addEventListener("click", () => dialog.close(id));
    return [button];
  };
  const fill = (): void => {
    const words = filter.value.trim().toLowerCase();
    const matches = sessions.filter(({ id, project }) => `${project} ${id}`.toLowerCase().includes(words));
    fillList(byId("older-list"), matches, choice);
    if (matches.length === 0) byId("older-list").append(create("li", "There is none."));
  };
  filter.addEventListener("input", fill);
  fill();
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  filter.removeEventListener("input", fill);
  return dialog.returnValue || null;
}
