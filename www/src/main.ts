// Wires the page's controls, and opens on an exported run, the command's live view, or else the sample.
import "swarmlens/ui";
import type { Loadable } from "swarmlens";
import { sharedRunIn } from "../../pkg-template/export/html.js";
import type { Page } from "./address.js";
import { openDiagnostics } from "./diagnostics.js";
import { byId, onClickOf } from "./dom.js";
import { type Format, download } from "./download.js";
import { acceptDrops } from "./drop.js";
import { setUpInbox } from "./inbox.js";
import { liveServer } from "./live.js";
import { counted, messageOf, showNotice } from "./messages.js";
import { openOlderSessions } from "./older.js";
import { showFiles } from "./show-files.js";
import { showLive } from "./show-live.js";
import { showSample } from "./show-sample.js";
import { showShared } from "./show-shared.js";
import { Stage } from "./stage.js";

const NOTHING_PICKED = "Nothing was opened: no folder was chosen, or it has no files in it.";

const stage = new Stage();
const server = liveServer();
const shared = sharedRunIn(document);

async function attempt(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    showNotice(messageOf(error));
  }
}

const playSample = () => attempt(() => showSample(stage));
function showDefault(): Promise<void> {
  if (shared) return attempt(() => showShared(stage, shared));
  return server ? attempt(() => showLive(stage, server, playSample)) : playSample();
}
const open = (name: string, inputs: Promise<Loadable[]> | Loadable[]) => attempt(() => showFiles(stage, name, inputs));

onClickOf("action", (action) => {
  if (action === "sample") void playSample();
  else if (action === "default") void showDefault();
  else byId(`pick-${action}`).click();
});
onClickOf("export", (format) => attempt(() => download(stage, format as Format)));
onClickOf("close", (_, button) => button.closest("dialog")?.close());
byId("show-diagnostics").addEventListener("click", openDiagnostics);
byId("close-notice").addEventListener("click", () => showNotice(null));

// An export has nothing beside it from which to make another.
byId("export-html").hidden = shared !== null;
byId("open-shared").hidden = shared === null;

setUpInbox();
acceptDrops(open);
for (const picker of document.querySelectorAll<HTMLInputElement>("input[type=file]")) {
  picker.addEventListener("change", () => {
    const files = [...(picker.files ?? [])];
    const [first] = files;
    // Lets the same choice be made again.
    picker.value = "";
    if (!first) return showNotice(NOTHING_PICKED);
    void open(
      first.webkitRelativePath.split("/")[0] || (files.length > 1 ? counted(files.length, "file") : first.name),
      files,
    );
  });
}

// Browsers tell of an empty folder as they tell of a dialog that was closed.
byId("pick-folder").addEventListener("cancel", () => showNotice(NOTHING_PICKED));

onClickOf("older", () => openOlderSessions(stage));
onClickOf("page", (page) => {
  stage.go({ page: page as Page });
  // The field is drawn once its element has a size.
  if (page === "search") requestAnimationFrame(() => requestAnimationFrame(() => byId("search").focus()));
});

// In a narrow window the session list is a drawer.
const toggle = byId("toggle-sessions");
const setDrawer = (expanded: boolean): void => toggle.setAttribute("aria-expanded", String(expanded));
toggle.addEventListener("click", () => setDrawer(toggle.ariaExpanded !== "true"));
byId("workspace").addEventListener("click", (event) => {
  const isInSearch = event.composedPath().some((node) => node instanceof HTMLLabelElement);
  if (!isInSearch) setDrawer(false);
});
byId("sessions").addEventListener("keydown", ({ key }) => {
  if (toggle.ariaExpanded !== "true" || (key !== "Enter" && key !== "Escape")) return;
  setDrawer(false);
  // After this key's own events, or Enter would press the button.
  requestAnimationFrame(() => toggle.focus());
});

void showDefault();
