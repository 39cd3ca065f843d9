// The ways in which hooks reach the viewer or a host's own server.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { hookHandler } from "swarmlens/node";
import { listen, openStream, request } from "./support/client.js";
import { runCommand, serve } from "./support/command.js";
import { tempFolder } from "./support/files.js";
import { hook, newSwarm, subagentsOf } from "./support/run.js";

const SHELL = {
  skip: (process.platform === "win32" || spawnSync("curl", ["--version"]).error) && "needs a POSIX shell and curl",
};
const SILENT = { code: 0, output: "" };
const PAYLOAD = { ...hook("SubagentStart", "a1"), text: "é\n".repeat(600_000) };

/** Runs a hook's command as a client does. */
async function fire({ command }, env) {
  const child = spawn("/bin/sh", ["-c", command], { env: { ...process.env, ...env } });
  child.stdin.on("error", () => undefined).end(JSON.stringify(PAYLOAD));
  const [out, errors, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { code, output: out + errors };
}

async function settingsOf(t, home, port, ...flags) {
  const { hooks } = JSON.parse((await runCommand(t, ["hooks", "--port", port, ...flags], { home })).stdout);
  return { events: Object.keys(hooks), handler: hooks.Stop[0].hooks[0] };
}

for (const flags of [["--global"], ["--client", "codex"]]) {
  test(`hooks ${flags.join(" ")} reach the viewer, and are silent once it is down`, SHELL, async (t) => {
    const home = path.join(tempFolder(t), "it's $HOME");
    const server = await serve(t, [tempFolder(t)], { home });
    const { events, handler } = await settingsOf(t, home, server.url.port, ...flags);
    for (const event of ["SessionStart", "PermissionRequest", "Interrupt"]) assert.ok(events.includes(event), event);
    assert.ok(!handler.command.includes((await server.hookUrl()).searchParams.get("token")));

    let proxied = 0;
    const proxy = await listen(t, (_, response) => response.end(String((proxied += 1))));
    assert.deepEqual([await fire(handler, { http_proxy: proxy.url.href }), proxied], [SILENT, 0]);
    const { mirror } = openStream(t, server);
    await mirror.replayed();
    assert.deepEqual(JSON.parse(mirror.text(mirror.sources()[0])).payload, PAYLOAD);

    await server.command.stop();
    assert.deepEqual(await fire(handler), SILENT);
    assert.deepEqual(await fire(handler, { PATH: tempFolder(t) }), SILENT);
  });
}

test("a global hook is silent when another program has the port, and answers or hangs", SHELL, async (t) => {
  for (const listener of [(_, response) => response.end('{"decision":"block"}'), () => undefined]) {
    const { url } = await listen(t, listener);
    assert.deepEqual(await fire((await settingsOf(t, tempFolder(t), url.port, "--global")).handler), SILENT);
  }
});

const post = (server, route, options) =>
  request(server, route, { method: "POST", body: JSON.stringify(hook("SubagentStart", "a1")), ...options });

test("hookHandler feeds a model, with or without a framework that has read the body", async (t) => {
  const swarm = await newSwarm(t, { now: Date.now });
  const handle = hookHandler((received) => swarm.ingest(received));
  const server = await listen(t, async (asked, response) => {
    if (asked.url === "/parsed") asked.body = JSON.parse(await text(asked));
    if (asked.url === "/raw") asked.body = Buffer.from(await text(asked));
    await handle(asked, response);
  });
  for (const name of ["plain", "parsed", "raw"]) {
    const answer = await post(server, `/${name}`, { body: JSON.stringify(hook("SubagentStart", name)) });
    assert.deepEqual([answer.status, answer.text], [204, ""]);
  }
  assert.deepEqual(
    subagentsOf(swarm.getSnapshot()).map(({ agentId, status }) => `${agentId} ${status}`),
    ["plain running", "parsed running", "raw running"],
  );
});

test("hookHandler refuses what the command refuses, and passes none of it on", async (t) => {
  const taken = [];
  const open = await listen(
    t,
    hookHandler((received) => taken.push(received)),
  );
  const guarded = await listen(
    t,
    hookHandler((received) => taken.push(received), { token: "t1" }),
  );
  const failing = await listen(
    t,
    hookHandler(() => Promise.reject(new Error("full"))),
  );
  for (const [status, server, route, options] of [
    [403, open, "/", { headers: { origin: "https://example.test" } }],
    [403, open, "/", { headers: { host: "example.test" } }],
    [405, open, "/", { method: "PUT" }],
    [400, open, "/", { body: "[]" }],
    [413, open, "/", { body: "x".repeat(17 << 20), headers: { connection: "keep-alive" } }],
    [401, guarded, "/"],
    [401, guarded, "/?token=t2"],
    [500, failing, "/"],
  ]) {
    assert.equal((await post(server, route, options)).status, status);
  }
  assert.deepEqual(taken, []);
  assert.equal((await post(guarded, "/?token=t1", { headers: { host: "example.test" } })).status, 204);
  assert.equal((await post(guarded, "/", { headers: { "x-swarmlens-token": "t1" } })).status, 204);
  assert.throws(() => hookHandler({}), { code: "invalid-argument" });
  assert.throws(() => hookHandler(() => undefined, { token: "" }), { code: "invalid-option" });
});
