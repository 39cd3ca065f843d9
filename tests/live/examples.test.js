import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launchBrowser } from "../support/browser.js";
import { serveFolder } from "../support/static-server.js";
import { writeSources } from "../support/transcript.js";
import { host } from "./support/electron.js";
import { put, tempFolder } from "./support/files.js";
import { agentRow, newPage } from "./support/pages.js";
import { TSC, projectWith, runTool } from "./support/project.js";
import { NAMES, runSources, startAgent } from "./support/run.js";

const SOURCES = runSources();

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

/** A copy of an example with its dependencies in place. Electron's binary is not among them. */
function install(t, name) {
  const example = new URL(`../../examples/${name}/`, import.meta.url);
  const { dependencies, devDependencies } = JSON.parse(fs.readFileSync(new URL("package.json", example)));
  const packages = Object.keys({ ...dependencies, ...devDependencies }).filter(
    (each) => !["swarmlens", "electron"].includes(each),
  );
  const folder = projectWith(t, packages);
  fs.cpSync(example, folder, { recursive: true, filter: (file) => path.basename(file) !== "node_modules" });
  return folder;
}

function recordedRun(t) {
  const folder = tempFolder(t);
  writeSources(folder, SOURCES);
  return folder;
}

test("the plain page shows a picked folder, from file://", async (t) => {
  const page = await newPage(t, browser);
  await page.goto(pathToFileURL(path.join(install(t, "page"), "index.html")).href);
  await page.locator("input[type=file]:enabled").setInputFiles(recordedRun(t));
  await agentRow(page, "Check the cart", "completed").waitFor();
  await agentRow(page, "Check the tax", "failed").waitFor();
});

test("the AG-UI example waits for an approval in one response, and goes on in the next", async (t) => {
  const { server } = await import(pathToFileURL(path.join(install(t, "ag-ui"), "server.js")).href);
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const page = await newPage(t, browser);
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await agentRow(page, "Count the orders", "completed").waitFor();
  await agentRow(page, "Remove the old exports", "waiting").waitFor();
  await page.getByRole("button", { name: "Approve" }).click();
  await agentRow(page, "Remove the old exports", "completed").waitFor();
});

test("the React example type-checks, builds and lists the agents", async (t) => {
  const project = install(t, "react");
  await runTool(project, TSC);
  await runTool(project, ["vite", "vite"], "build", "--base", "./");
  const server = await serveFolder(path.join(project, "dist"));
  t.after(server.close);

  const page = await newPage(t, browser);
  await page.goto(`${server.url}index.html`);
  const folder = recordedRun(t);
  await page.getByLabel("Transcripts").setInputFiles(SOURCES.map(({ source }) => path.join(folder, source)));
  const roster = page.getByRole("list", { name: "Subagents" }).getByRole("listitem");
  await roster.filter({ hasText: `${NAMES.at(-1)}: completed` }).waitFor();
  await roster.filter({ hasText: "Check the tax: failed" }).waitFor();
  assert.equal(await roster.count(), NAMES.length);
  await agentRow(page, "Check the cart", "completed").waitFor();
});

test("the Electron example's main, preload and pane work together, with Chromium in place of Electron", async (t) => {
  const project = install(t, "electron");
  put(project, "node_modules/electron/package.json", '{"type":"module","main":"index.js"}');
  put(project, "node_modules/electron/index.js", `export * from "${import.meta.resolve("./support/electron.js")}";`);
  const folder = path.join(recordedRun(t), "projects");
  const page = (host.page = await newPage(t, browser));
  host.userData = tempFolder(t);
  process.argv.splice(2, Infinity, folder);
  await import(pathToFileURL(path.join(project, "main.js")).href);

  await agentRow(page, "Check the cart", "completed").waitFor();
  const finish = startAgent(folder, "a1", "Count the orders");
  await agentRow(page, "Count the orders", "running").waitFor();
  const saving = once(host.calls, "swarm:save");
  await page.locator("swarm-view").evaluate(async ({ swarm }) => {
    await swarm.rename("a1", "My count");
    dispatchEvent(new Event("blur"));
  });
  await saving;
  await page.reload();
  const sent = [];
  host.calls.on("swarm:next", (chunk) => chunk?.kind === "data" && sent.push(chunk.source));
  finish();
  await agentRow(page, "My count", "completed").waitFor();
  await agentRow(page, "Check the cart", "completed").waitFor();
  assert.ok(sent.length > 0 && sent.every((source) => source.includes("agent-a1.")), String(sent));
  assert.equal(page.workers().length, 1);

  const inPane = await page.locator("swarm-view").evaluate(async ({ swarm }) => {
    const { id } = swarm.getSnapshot().agents.find(({ agentId }) => agentId === "a1");
    const { items } = await swarm.history(id);
    return [await swarm.readText(items[0]), typeof require, typeof process, location.protocol];
  });
  assert.deepEqual(inPane, ["Count the orders.", "undefined", "undefined", "file:"]);
  assert.equal(host.windows[0].webPreferences.contextIsolation, true);

  for (const name of fs.readdirSync(host.userData)) fs.truncateSync(path.join(host.userData, name), 100);
  await page.reload();
  await agentRow(page, "Count the orders", "completed").waitFor();
});
