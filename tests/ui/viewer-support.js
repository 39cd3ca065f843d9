// Sessions on disk, and the ways in which a person opens them in the viewer.
import path from "node:path";
import { tempFolder } from "../live/support/files.js";
import { SessionFiles, toolUse, writeSources } from "../support/transcript.js";
import { eventually, openViewer, press, tabTo, textOf } from "./support.js";

const TASK = `${"Look closely at every line. ".repeat(20)}Then stop.`;

export function session(id, at, prompt, agentNames) {
  const files = new SessionFiles(id);
  files.main.prompt(at, prompt);
  for (const [index, description] of agentNames.entries()) {
    const [toolUseId, spawnedAt] = [`${id}-call-${index}`, at + 1000 * (index + 1)];
    files.main.reply(spawnedAt, [toolUse(toolUseId, "Agent", { description, prompt: TASK, run_in_background: false })]);
    const agent = files.subagent(`a${id}${index}`, { agentType: "Explore", description, toolUseId });
    agent.prompt(spawnedAt + 10, TASK).answer(spawnedAt + 500, `${description} is fine`);
    files.main.result(spawnedAt + 510, toolUseId, "fine");
  }
  files.main.answer(at + 9000, "Done");
  return files.sources();
}

export const OLDER = ["Tidy the docs", "Proofread"];
export const NEWER = ["Check the cart", "Read prices", "Read taxes"];

export function twoSessions(t) {
  const folder = tempFolder(t);
  writeSources(folder, [
    ...session("old", -7_200_000, OLDER[0], OLDER.slice(1)),
    ...session("new", -3_600_000, NEWER[0], NEWER.slice(1)),
  ]);
  return path.join(folder, "projects");
}

/** Opens an entry of the Open menu by keyboard, and answers its picker. */
export async function pick(page, entry, paths) {
  const chooser = page.waitForEvent("filechooser");
  await tabTo(page, page.getByRole("button", { name: "Open", exact: true }));
  await press(page, "Enter");
  await tabTo(page, page.getByRole("button", { name: entry }));
  await page.keyboard.press("Enter");
  await (await chooser).setFiles(paths);
}

export async function withFolder(t, options) {
  const page = await openViewer(t, options);
  await pick(page, "Folder…", twoSessions(t));
  await eventually(page, () => textOf(page.locator("#source")), "Opened projects · 2 sessions");
  return page;
}

export const header = (page) => textOf(page.locator("#source"));
export const sessionNames = (page) => page.locator("swarm-sessions .name").allInnerTexts();
export const textsOf = async (locator) =>
  (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
