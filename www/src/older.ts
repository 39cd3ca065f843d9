// The list of sessions that the command left out of its replay, from which one can be opened.
import { holdsWords, projectNames } from "../../pkg-template/text/projects.js";
import { byId, create } from "./dom.js";
import { counted } from "./messages.js";
import type { Stage } from "./stage.js";

const filter = byId<HTMLInputElement>("older-filter");
const dialog = byId<HTMLDialogElement>("older");

function fill(stage: Stage): void {
  const read = stage.swarm?.getSnapshot().sessions ?? [];
  const projectOf = projectNames([...read, ...stage.unread]);
  const names = new Map(read.map(({ id, name }) => [id, name]));
  const rows = stage.unread.flatMap((session) => {
    const { id, cwd, project, producer, modifiedAt } = session;
    const title = session.title ?? names.get(id) ?? `Session ${id}`;
    if (!holdsWords(filter.value, [title, cwd ?? project, producer], id)) return [];
    const facts = [
      projectOf(session),
      producer,
      new Date(modifiedAt).toLocaleString(),
      names.has(id) && "read in part",
    ];
    const button = create("button", title, create("small", facts.filter(Boolean).join(" · ")));
    button.addEventListener("click", () => {
      dialog.close();
      stage.select({ sessionId: id, id: null });
    });
    return create("li", button);
  });
  const none =
    stage.unread.length === 0
      ? "Every session has been read."
      : `None of ${counted(stage.unread.length, "session")} matches.`;
  byId("older-list").replaceChildren(...(rows.length > 0 ? rows : [create("li", none)]));
}

export function openOlderSessions(stage: Stage): void {
  const closed = new AbortController();
  dialog.addEventListener("close", () => closed.abort(), { once: true });
  filter.addEventListener("input", () => fill(stage), { signal: closed.signal });
  fill(stage);
  dialog.showModal();
}
