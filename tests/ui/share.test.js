// The html export, from the command and from the viewer.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { createSwarm } from "swarmlens";
import { runCommand } from "../live/support/command.js";
import { put, tempFolder } from "../live/support/files.js";
import { MODEL, START, SessionFiles, toolUse } from "../support/transcript.js";
import { assertAccessible, eventually, openViewer, textOf, treeNames, treeRow } from "./support.js";
import { header, pick } from "./viewer-support.js";

const MARKER = /SECRET[a-z]+/gi;
const PADDING = "Look closely at every line. ".repeat(12);
const NOW = ["--now", String(START + 20_000)];

/** A run with a marker in each kind of content, in a folder that has one too. */
function plantedRun(t) {
  const files = new SessionFiles("run");
  const task = `SECRETtask </script><!-- ${PADDING}SECRETtail`;
  const spawn = (id, input) => toolUse(id, "Agent", { ...input, run_in_background: false });
  files.main
    .prompt(0, "SECRETprompt")
    .reply(1000, [spawn("c1", { description: "Read prices", prompt: task }), spawn("c2", { prompt: "SECRETunnamed" })]);
  files
    .subagent("a1", { agentType: "Explore", description: "Read prices", toolUseId: "c1" })
    .prompt(1100, task)
    .reply(2000, [
      { type: "thinking", thinking: "SECRETthought" },
      toolUse("e1", "Edit", { file_path: "/SECRETfile.ts", old_string: "SECRETold", new_string: "SECRETnew" }),
    ])
    .result(3000, "e1", "SECREToutput")
    .answer(4000, "SECRETresult");
  files
    .subagent("a2", { agentType: "Explore", toolUseId: "c2" })
    .prompt(1200, "SECRETunnamed")
    .fail(5000, "SECRETerror");
  files.main.result(6000, "c1", "SECRETresult").reply(7000, [toolUse("b1", "Bash", { command: "SECRETcommand" })]);
  files.main.add(7100, { type: "ai-title", aiTitle: "Price check" }).lines.push('{"type":"user","SECRETdamage');
  const other = new SessionFiles("other");
  other.main.prompt(-9000, "SECRETother").answer(-8000, "Done");

  const folder = path.join(tempFolder(t), "SECRETfolder");
  for (const { source, bytes } of [...files.sources(), ...other.sources()]) {
    put(
      folder,
      source.replace("shop", "SECRETproject"),
      bytes.toString().replaceAll("/home/dev/shop", "/home/SECRETcwd"),
    );
  }
  return folder;
}

async function exported(t, args, input) {
  const { code, stdout, stderr } = await runCommand(t, ["export", "--format", "html", ...NOW, ...args], { input });
  assert.equal(code, 0, stderr);
  return stdout;
}

/** The markers in the file, in the bytes of its saved model, and in all that the restored model answers. */
async function markersIn(page) {
  const saved = Buffer.from(/id="saved-model" data-now="\d+">([\w+/=]+)</.exec(page)[1], "base64");
  const swarm = await createSwarm({ restore: saved });
  const { agents, sessions } = swarm.getSnapshot();
  assert.ok(agents.some(({ name }) => name === "Read prices"));
  const answers = [
    swarm.getSnapshot(),
    agents.map(({ id }) => [swarm.history(id), swarm.result(id), swarm.lane(id)]),
    sessions.map(({ id }) => [swarm.segments(id), swarm.files(id)]),
  ];
  swarm.dispose();
  const planted =
    /SECRET(?:task|tail|prompt|unnamed|thought|file|old|new|output|result|error|command|damage|other|folder|project|cwd)/g;
  return new Set(
    [page.match(planted), saved.toString("latin1").match(MARKER), JSON.stringify(answers).match(MARKER)].flatMap(
      (found) => found ?? [],
    ),
  );
}

async function openOffline(t, html) {
  const page = await openViewer(t, { url: "about:blank", now: START + 9e9 });
  const url = pathToFileURL(put(tempFolder(t), "run.html", html)).href;
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(url);
  await eventually(page, () => header(page), /^Shared run/);
  t.after(() =>
    assert.deepEqual(
      requests.filter((each) => !/^(blob|data):/.test(each)),
      [url],
    ),
  );
  return page;
}

test("without content, no marker is in the file or its saved model, which with content have them", async (t) => {
  const folder = plantedRun(t);
  assert.deepEqual([...(await markersIn(await exported(t, [folder])))], []);
  const found = await markersIn(await exported(t, [folder, "--include-content", "--session", "run"]));
  for (const kind of ["prompt", "task", "result", "error", "command", "file", "cwd", "folder"])
    assert.ok(found.has(`SECRET${kind}`), kind);
  assert.ok(!found.has("SECRETother"));
});

test("it opens offline as the whole viewer, at the moment of its export, with time travel", async (t) => {
  const page = await openOffline(t, await exported(t, [plantedRun(t), "--session", "run"]));
  assert.match(await header(page), /paths were left out\.$/);
  assert.match(await textOf(treeRow(page, "Read prices")), /Completed .*\$0\.00/);
  assert.match(await textOf(page.locator("[role=row][data-status=running]")), / 20s /);
  await assertAccessible(page);

  await page.locator("swarm-timeline").getByRole("slider").press("Home");
  await eventually(page, async () => (await treeNames(page)).length, 1);
  await page.getByRole("button", { name: "Overview" }).click();
  await page.getByRole("table", { name: "By subagent type" }).getByText("Explore").waitFor();
});

async function assertWholeTexts(page) {
  await page.getByRole("button", { name: "Search", exact: true }).click();
  await page.getByLabel("Words to find").fill("SECRETtail");
  await page.keyboard.press("Enter");
  await eventually(page, () => textOf(page.locator("swarm-search").getByRole("status")), /^[12] hits? in 1 session\.$/);
}

test("with content it holds whole texts, from files and from a pipe", async (t) => {
  const folder = plantedRun(t);
  await assertWholeTexts(await openOffline(t, await exported(t, [folder, "--include-content", "--session", "run"])));
  const piped = fs.readFileSync(path.join(folder, "projects/-home-dev-SECRETproject/run.jsonl"), "utf8");
  await assertWholeTexts(await openOffline(t, await exported(t, ["-", "--include-content"], piped)));
});

test("the viewer exports the same, on file:// too", async (t) => {
  const page = await openViewer(t, { now: START + 20_000 });
  await pick(page, "Folder…", plantedRun(t));
  await eventually(page, () => header(page), /^Opened/);
  const save = async (includeContent) => {
    await page.getByRole("button", { name: "Export" }).click();
    await page.getByLabel("Include prompts").setChecked(includeContent);
    const [file] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("button", { name: "Web page" }).click(),
    ]);
    assert.equal(file.suggestedFilename(), "swarmlens-run.html");
    return fs.readFileSync(await file.path(), "utf8");
  };
  assert.deepEqual([...(await markersIn(await save(false)))], []);
  await assertWholeTexts(await openOffline(t, await save(true)));
});

test("the page has the prices of --prices that its run needs, and no others", async (t) => {
  const table = { [MODEL]: { input: 0, output: 35_000 }, unused: { input: 1, output: 1 } };
  const prices = put(tempFolder(t), "prices.json", JSON.stringify(table));
  const html = await exported(t, [plantedRun(t), "--session", "run", "--prices", prices]);
  const embedded = Buffer.from(/id="saved-prices">([\w+/=]+)</.exec(html)[1], "base64");
  assert.deepEqual(Object.keys(JSON.parse(embedded)), [MODEL]);
  const page = await openOffline(t, html);
  await eventually(page, () => textOf(treeRow(page, "Read prices")), /\$14\.00/);
});
