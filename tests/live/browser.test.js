// The command, its viewer and the model's feeds in a real browser.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import path from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { encodeChunk } from "swarmlens/node";
import { WebSocketServer } from "ws";
import { launchBrowser } from "../support/browser.js";
import { START, SessionFiles, toolUse, uuid, writeSources } from "../support/transcript.js";
import { serve } from "./support/command.js";
import { put, tempFolder } from "./support/files.js";
import { agentRow, newPage } from "./support/pages.js";
import { NAMES, hook, lines, runSources, startAgent } from "./support/run.js";

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

const modelOf = (page) =>
  page.locator("swarm-view").evaluate(({ swarm }) => {
    const { agents, diagnostics } = swarm.getSnapshot();
    return { agents: agents.map((agent) => ({ ...agent, settled: null })), diagnostics };
  });

test("a new agent appears, finishes and survives a restart of the server", async (t) => {
  const folder = tempFolder(t);
  const first = await serve(t, [folder]);
  const page = await newPage(t, browser);
  await page.goto(first.url.href);

  const finishOrders = startAgent(folder, "a1", "Count the orders");
  await agentRow(page, "Count the orders", "running").waitFor();
  finishOrders();
  await agentRow(page, "Count the orders", "completed").waitFor();
  const finishRefunds = startAgent(folder, "a2", "Count the refunds");
  await agentRow(page, "Count the refunds", "running").waitFor();

  await first.command.stop();
  finishRefunds();
  const second = await serve(t, [folder, "--port", first.url.port], { home: first.command.home });
  await agentRow(page, "Count the refunds", "completed").waitFor();
  startAgent(folder, "a3", "Count the stock");
  await agentRow(page, "Count the stock", "running").waitFor();
  assert.equal(await agentRow(page, "Count the orders", "completed").count(), 1);

  const late = await newPage(t, browser);
  await late.goto(second.url.href);
  for (const name of ["Count the orders", "Count the refunds"]) await agentRow(late, name, "completed").waitFor();
  await agentRow(late, "Count the stock", "running").waitFor();
  assert.deepEqual(await modelOf(page), await modelOf(late));
});

test("with no hooks, a question appears as waiting, and clears when it is answered", async (t) => {
  const folder = tempFolder(t);
  const [files, now] = [new SessionFiles(uuid(7)), Date.now() - START];
  const ask = toolUse("q", "AskUserQuestion", { questions: [{ question: "Which rate?" }] });
  files.main.prompt(now, "Plan the tax");
  writeSources(folder, files.sources());
  const page = await newPage(t, browser);
  await page.goto((await serve(t, [folder])).url.href);
  await agentRow(page, "Plan the tax", "running").waitFor();

  const [{ source }] = files.sources();
  const appendLast = ({ lines: written }) => put(folder, source, `${written.at(-1)}\n`, { append: true });
  appendLast(files.main.reply(now + 1, [ask]));
  await agentRow(page, "Plan the tax", "waiting").waitFor();
  assert.equal((await modelOf(page)).agents[0].attention.kind, "question");
  appendLast(files.main.result(now + 2, "q", "Standard"));
  await agentRow(page, "Plan the tax", "running").waitFor();
  assert.equal((await modelOf(page)).agents[0].attention, null);
});

test("a page that is opened after a restart shows a pending permission, as does one that stayed open", async (t) => {
  const folder = tempFolder(t);
  const first = await serve(t, [folder]);
  const [open, late] = [await newPage(t, browser), await newPage(t, browser)];
  await open.goto(first.url.href);
  const call = { tool_name: "Bash", tool_input: { command: "ls" }, tool_use_id: "t1" };
  const hookUrl = await first.hookUrl();
  for (const event of ["SubagentStart", "PreToolUse", "PermissionRequest"]) {
    await fetch(hookUrl, { method: "POST", body: JSON.stringify({ ...hook(event, "a1"), ...call }) });
  }
  await agentRow(open, "Explore", "waiting").waitFor();

  await first.command.stop("SIGKILL");
  const second = await serve(t, [folder, "--port", first.url.port], { home: first.command.home });
  await late.goto(second.url.href);
  await agentRow(late, "Explore", "waiting").waitFor();
  await fetch(hookUrl, { method: "POST", body: JSON.stringify({ ...hook("PostToolUse", "a1"), ...call }) });
  for (const page of [open, late]) await agentRow(page, "Explore", "running").waitFor();
  assert.deepEqual(await modelOf(open), await modelOf(late));
});

test("the agents of a pipe end with it, and go when the command is started on another pipe", async (t) => {
  const first = await serve(t, ["-"]);
  const page = await newPage(t, browser);
  await page.goto(first.url.href);
  first.command.process.stdin.write(lines(hook("SubagentStart", "a1")));
  await agentRow(page, "Explore", "running").waitFor();
  first.command.process.stdin.end();
  await agentRow(page, "Explore", "abandoned").waitFor();

  await first.command.stop();
  const second = await serve(t, ["-", "--port", first.url.port], { home: first.command.home });
  second.command.process.stdin.write(lines({ ...hook("SubagentStart", "b1", "other"), agent_type: "Plan" }));
  await agentRow(page, "Plan", "running").waitFor();
  assert.deepEqual(
    (await modelOf(page)).agents.map(({ sessionId }) => sessionId),
    ["other", "other"],
  );
});

test("a page drops what it showed when the command comes back with --session", async (t) => {
  const folder = tempFolder(t);
  startAgent(folder, "a1", "Count the orders");
  writeSources(folder, runSources(uuid(1)));
  const first = await serve(t, [folder]);
  const page = await newPage(t, browser);
  await page.goto(first.url.href);
  const hasSessions = (count) =>
    page.waitForFunction(
      (n) => document.querySelector("swarm-view")?.swarm?.getSnapshot().sessions.length === n,
      count,
    );
  await hasSessions(2);
  await first.command.stop();
  await serve(t, [folder, "--port", first.url.port, "--session", uuid(1)], { home: first.command.home });
  await hasSessions(1);
  assert.ok((await modelOf(page)).agents.every(({ sessionId }) => sessionId === uuid(1)));
});

test("a page drops what it showed when the command comes back on another folder", async (t) => {
  const [earlier, now] = [tempFolder(t), tempFolder(t)];
  startAgent(earlier, "a1", "Count the orders");
  startAgent(now, "a2", "Count the refunds");
  const first = await serve(t, [earlier]);
  const page = await newPage(t, browser);
  await page.goto(first.url.href);
  await agentRow(page, "Count the orders", "running").waitFor();
  await first.command.stop();
  await serve(t, [now, "--port", first.url.port], { home: first.command.home });
  await agentRow(page, "Count the refunds", "running").waitFor();
  assert.equal(await agentRow(page, "Count the orders", "running").count(), 0);
});

test("hooks and standard input reach the page, and one that opens late has the same model", async (t) => {
  const server = await serve(t, ["-"]);
  const hookUrl = await server.hookUrl();
  const [early, late] = [await newPage(t, browser), await newPage(t, browser)];
  await early.goto(server.url.href);
  const typed = (event, id, type) => ({ ...hook(event, id), agent_type: type });
  for (const event of ["SubagentStart", "SubagentStop"]) {
    await fetch(hookUrl, { method: "POST", body: JSON.stringify(typed(event, "a1", "posted")) });
  }
  server.command.process.stdin.write(lines(typed("SubagentStart", "a2", "piped")));
  await late.goto(server.url.href);
  for (const page of [early, late]) {
    await agentRow(page, "posted", "completed").waitFor();
    await agentRow(page, "piped", "running").waitFor();
  }
  assert.deepEqual(await modelOf(late), await modelOf(early));
});

test("the whole text of an entry is read through the server", async (t) => {
  const folder = tempFolder(t);
  const task = "Count the orders. ".repeat(30).trim();
  startAgent(folder, "a1", task);
  const page = await newPage(t, browser);
  await page.goto((await serve(t, [folder])).url.href);
  await agentRow(page, "Count the orders", "running").waitFor();
  const text = await page.locator("swarm-view").evaluate(async ({ swarm }) => {
    const { id } = swarm.getSnapshot().agents.find(({ kind }) => kind === "subagent");
    return swarm.readText((await swarm.history(id)).items[0]);
  });
  assert.equal(text, `${task}.`);
});

/** A page of a server of the test's own, with the classic script in it. */
async function pageWithModel(t, onRequest = (_, response) => response.end()) {
  const server = http.createServer((request, response) =>
    request.url === "/"
      ? response.setHeader("content-type", "text/html").end("<!doctype html>")
      : onRequest(request, response),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const page = await newPage(t, browser);
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  await page.addScriptTag({ path: fileURLToPath(import.meta.resolve("swarmlens/swarmlens.classic.js")) });
  await page.evaluate(async () => {
    window.swarm = await swarmlens.createSwarm();
    window.subagents = () => swarm.getSnapshot().agents.filter(({ kind }) => kind === "subagent");
  });
  return { page, server };
}

const startChunk = (id) => {
  const bytes = Buffer.from(lines(hook("SubagentStart", id)));
  return { swarmlensChunk: 1, kind: "data", source: `${id}.jsonl`, offset: 0, live: true, bytes };
};

test("connect follows the browser's own WebSocket, EventSource and MessagePort, and prune closes them", async (t) => {
  const { page, server } = await pageWithModel(t, (request, response) => {
    if (request.url !== "/events") return response.end();
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.write(
      `data: ${JSON.stringify(hook("SubagentStart", "a1"))}\n\ndata: ${encodeChunk(startChunk("a2"), "text")}\n\n`,
    );
  });
  new WebSocketServer({ server }).on("connection", (socket) => {
    socket.send(JSON.stringify(hook("SubagentStart", "a3")));
    socket.send(encodeChunk(startChunk("a4")));
  });
  await page.evaluate(
    (record) => {
      const { port1, port2 } = new MessageChannel();
      window.feeds = [new EventSource("/events"), new WebSocket(`ws://${location.host}`), port1];
      window.connections = feeds.map((feed) => swarm.connect(feed, { owner: "pane" }));
      port2.postMessage(record);
    },
    hook("SubagentStart", "a5"),
  );
  await page.waitForFunction(() => subagents().length === 5);

  const outcome = await page.evaluate(async () => {
    const states = connections.map(({ state }) => state);
    swarm.prune("pane");
    await Promise.all(connections.map(({ done }) => done));
    return { states, closing: feeds.slice(0, 2).map(({ readyState }) => readyState >= 2), left: subagents().length };
  });
  assert.deepEqual(outcome, { states: ["open", "open", "open"], closing: [true, true], left: 0 });
});

test("an EventSource that is refused fails its connection", async (t) => {
  const { page } = await pageWithModel(t);
  const state = await page.evaluate(async () => {
    const connection = swarm.connect(new EventSource("/not-events"));
    await connection.done;
    return connection.state;
  });
  assert.equal(state, "failed");
});

test("load reads the browser's own directory handle and FileList", async (t) => {
  const { page } = await pageWithModel(t);
  const sources = runSources();
  const fromHandle = await page.evaluate(
    async (files) => {
      const root = await navigator.storage.getDirectory();
      for (const [source, text] of files) {
        const names = source.split("/");
        let folder = root;
        for (const name of names.slice(0, -1)) folder = await folder.getDirectoryHandle(name, { create: true });
        const writer = await (await folder.getFileHandle(names.at(-1), { create: true })).createWritable();
        await writer.write(text);
        await writer.close();
      }
      await swarm.load(await root.getDirectoryHandle("projects"), { owner: "pane" });
      const agents = subagents();
      swarm.prune("pane");
      return agents;
    },
    sources.map(({ source, bytes }) => [source, bytes.toString()]),
  );
  assert.deepEqual(
    fromHandle.map(({ name }) => name),
    NAMES,
  );

  const folder = tempFolder(t);
  writeSources(folder, sources);
  await page.evaluate(() => (document.body.innerHTML = '<input type="file" webkitdirectory>'));
  await page.locator("input").setInputFiles(path.join(folder, "projects"));
  assert.deepEqual(await page.locator("input").evaluate(({ files }) => swarm.load(files).then(subagents)), fromHandle);
});
