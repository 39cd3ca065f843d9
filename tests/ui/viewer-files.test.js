import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { put, tempFolder } from "../live/support/files.js";
import { serveFolder } from "../support/static-server.js";
import { Transcript } from "../support/transcript.js";
import { dragOver } from "./drag.js";
import { eventually, openViewer, textOf, treeRow } from "./support.js";
import { header, pick, session, sessionNames } from "./viewer-support.js";

const mainFile = (id) => session(id, 0, `Job ${id}`, [])[0].bytes;
const sortedNames = async (page) => (await sessionNames(page)).toSorted();

async function diagnostics(page) {
  await page.getByRole("button", { name: "diagnostic" }).click();
  return page.getByRole("dialog").getByRole("listitem").allTextContents();
}

async function drop(page, folder) {
  await treeRow(page, "money-audit").waitFor();
  await (
    await dragOver(page, folder)
  )();
}

test("an empty folder is named as such, picked or dropped", async (t) => {
  const page = await openViewer(t);
  await page.locator("#pick-folder").dispatchEvent("cancel");
  assert.match(await textOf(page.getByRole("alert")), /no folder was chosen, or it has no files/);
  await drop(page, tempFolder(t));
  await page.getByText("there is no .jsonl").first().waitFor();
});

test("files that are picked together are each read or named, whatever they are called", async (t) => {
  const page = await openViewer(t);
  const folder = tempFolder(t);
  const contents = { "hooks.log": mainFile("a"), "run.txt": mainFile("b"), capture: mainFile("c") };
  const others = { "notes.md": "Some notes\n", "settings.json": "{}", "shot.png": "x" };
  const files = Object.entries({ ...contents, ...others }).map(([name, content]) => put(folder, name, content));
  await pick(page, "Files…", files);
  await eventually(page, () => header(page), "Opened 6 files · 3 sessions");
  const named = (await diagnostics(page)).join("\n");
  for (const name of Object.keys(others)) assert.ok(named.includes(name), name);
});

test("logs at the top of a folder are read, and a client's own logs below it are not", async (t) => {
  const page = await openViewer(t);
  const folder = tempFolder(t);
  for (const [name, id] of [
    ["hooks.log", "a"],
    ["b.jsonl", "b"],
    ["debug/c.txt", "c"],
  ])
    put(folder, name, mainFile(id));
  await pick(page, "Folder…", folder);
  await eventually(page, () => header(page), /^Opened .* 2 sessions$/);
  await eventually(page, () => sortedNames(page), ["Job a", "Job b"]);
});

test("a zero-filled or cut transcript in a folder is named", async (t) => {
  const folder = tempFolder(t);
  put(folder, "a.jsonl", mainFile("a"));
  put(folder, "a/subagents/agent-zeros.jsonl", Buffer.alloc(4096));
  put(folder, "a/subagents/agent-cut.jsonl", mainFile("a").subarray(0, 90));
  put(folder, "a/settings.json", "{}");
  const page = await openViewer(t);
  await pick(page, "Folder…", folder);
  await page.getByRole("button", { name: "2 diagnostics" }).waitFor();
  assert.match((await diagnostics(page)).join(), /agent-cut\.jsonl.*agent-zeros\.jsonl/);
});

test("every diagnostic is listed, however many there are", async (t) => {
  const page = await openViewer(t);
  const files = Array.from({ length: 230 }, (_, index) => ({
    name: `${index}.txt`,
    mimeType: "",
    buffer: Buffer.from("text\n"),
  }));
  await pick(page, "Files…", files);
  await page.getByRole("button", { name: "230 diagnostics" }).waitFor();
  assert.equal((await diagnostics(page)).length, 230);
});

/** Has `change` run between the page's getting a file and its first reading of it. */
async function beforeFirstRead(page, change) {
  await page.exposeFunction("change", change);
  await page.evaluate(() => {
    const { arrayBuffer, stream } = Blob.prototype;
    let changed;
    Blob.prototype.arrayBuffer = async function () {
      await (changed ??= window.change());
      return arrayBuffer.call(this);
    };
    Blob.prototype.stream = function () {
      const { readable, writable } = new TransformStream();
      (changed ??= window.change()).then(() => stream.call(this).pipeTo(writable)).catch(() => {});
      return readable;
    };
  });
}

function growingFile(t, promptLength) {
  const transcript = new Transcript("busy").prompt(0, `Keep going\n${"and on ".repeat(promptLength / 7)}to the end.`);
  const file = put(tempFolder(t), "busy.jsonl", `${transcript.lines[0]}\n`, { minutesAgo: 1 });
  const append = (text) => fs.appendFileSync(file, `${transcript.answer(1000, text).lines.at(-1)}\n`);
  return { file, append };
}

for (const [how, handles, promptLength] of [
  ["a small file", true, 700],
  ["a large file", true, 2_100_000],
  ["a file, without file system handles,", false, 700],
]) {
  test(`${how} that grows after its folder was dropped is read, and so are its whole texts later`, async (t) => {
    const host = await serveFolder(fileURLToPath(new URL("../../pkg", import.meta.url)));
    t.after(host.close);
    const page = await openViewer(t, { url: `${host.url}viewer/index.html` });
    const { file, append } = growingFile(t, promptLength);
    if (!handles) await page.evaluate(() => delete DataTransferItem.prototype.getAsFileSystemHandle);
    await beforeFirstRead(page, () => append("Written meanwhile"));
    await drop(page, path.dirname(file));
    await eventually(page, () => header(page), /^Opened .* 1 session$/);
    assert.equal(await page.getByRole("button", { name: "diagnostic" }).count(), 0);

    append("Written later");
    const endings = await page.locator("swarm-view").evaluate(async ({ swarm }) => {
      const { items } = await swarm.history(swarm.getSnapshot().agents[0].id);
      return Promise.all(items.map(async (entry) => (await swarm.readText(entry)).slice(-11)));
    });
    assert.deepEqual(endings, ["to the end.", "n meanwhile"]);
  });
}

test("a picked file that has changed, and cannot be opened again, is not blamed on permissions", async (t) => {
  const page = await openViewer(t);
  const { file, append } = growingFile(t, 700);
  await beforeFirstRead(page, () => append("Written meanwhile"));
  await pick(page, "Files…", file);
  await eventually(page, () => textOf(page.locator("#blank-text")), /busy\.jsonl: it has changed since it was picked/);
});

test("sessions whose ids begin alike are exported under names of their own", async (t) => {
  const page = await openViewer(t);
  const ids = ["019d4a2e-1111-7000-8000-000000000001", "019d4a2e-1111-7000-8000-000000000002"];
  await pick(
    page,
    "Files…",
    ids.map((id) => put(tempFolder(t), `${id}.jsonl`, mainFile(id))),
  );
  for (const id of ids) {
    await page.getByRole("option", { name: `Job ${id}` }).click();
    await page.getByRole("button", { name: "Export" }).click();
    const [file] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("button", { name: "Markdown" }).click(),
    ]);
    assert.equal(file.suggestedFilename(), `swarmlens-${id}.md`);
  }
});
