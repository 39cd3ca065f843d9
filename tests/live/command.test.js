import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { openStream, request } from "./support/client.js";
import { Command, runCommand, serve } from "./support/command.js";
import { blobsIn, put, tempFolder } from "./support/files.js";

const POSIX = { skip: process.platform === "win32" && "needs POSIX signals and permissions" };
const SECRET = ".local/state/swarmlens/secret";

const statusOf = async (server) => JSON.parse((await request(server, `/api/status?token=${server.token}`)).text);

test("prints its help and its version", async (t) => {
  assert.match((await runCommand(t, ["tail", "--help"])).stdout, /^Usage: swarmlens /);
  const { version } = JSON.parse(fs.readFileSync(new URL("../../package.json", import.meta.url)));
  assert.deepEqual(await runCommand(t, ["--version"]), { code: 0, stdout: `${version}\n`, stderr: "" });
});

test("a bad flag ends with one line that names it", async (t) => {
  for (const [args, named] of [
    [["--prot", "1"], "--prot"],
    [["--port"], "--port"],
    [["--port", "http"], '"http"'],
    [["--port", "70000"], "65535"],
    [["--backfill=-1"], "--backfill"],
    [["--sample", "logs"], "--sample"],
    [["tail", "--port", "1"], "--port"],
    [["hooks", "--port", "0"], "fixed port"],
    [["hooks", "--client", "vim"], "codex"],
    [["otel", "--port", "0"], "fixed port"],
    [["--backfill-bytes", "1G"], '"1G"'],
    [["ftp://127.0.0.1/events"], "http://"],
  ]) {
    const { code, stdout, stderr } = await runCommand(t, args);
    assert.deepEqual([code, stdout], [2, ""], args.join(" "));
    assert.match(stderr, /^swarmlens: [^\n]+\n$/);
    assert.ok(stderr.includes(named), stderr);
  }
});

test("a busy port ends with one line that says what to do", async (t) => {
  const { port } = (await serve(t, ["--sample"])).url;
  assert.deepEqual(await runCommand(t, ["--sample", "--no-open", "--port", port]), {
    code: 1,
    stdout: "",
    stderr: `swarmlens: Port ${port} is in use. Choose another with --port.\n`,
  });
});

test("Ctrl-C ends it cleanly with a page and standard input open, and the folder is as it was", POSIX, async (t) => {
  const folder = tempFolder(t);
  put(folder, "a.jsonl", "{}\n");
  const temporary = tempFolder(t);
  const server = await serve(t, [folder, "-"], { env: { TMPDIR: temporary } });
  await openStream(t, server).mirror.replayed();
  assert.equal(await server.command.stop(), 0);
  assert.equal(server.command.stderr, "swarmlens: Stopped.\n");
  assert.match(server.command.stdout, /^http:\/\/127\.0\.0\.1:\d+\/\?token=[\da-f]{32}\n$/);
  assert.deepEqual([fs.readdirSync(folder), fs.readdirSync(temporary)], [["a.jsonl"], []]);
});

test("with no path it follows the user's folders, wherever the environment puts them", async (t) => {
  const home = tempFolder(t);
  const names = {
    ".claude/projects/a": "projects/a",
    ".codex/sessions/b": "sessions/b",
    ".codex/archived_sessions/c": "archived_sessions/c",
    ".codex/session_index": "session_index",
    ".gemini/tmp/d": "tmp/d",
    ".copilot/session-state/e": "session-state/e",
  };
  const elsewhere = tempFolder(t);
  const moved = {
    CLAUDE_CONFIG_DIR: path.join(elsewhere, ".claude"),
    CODEX_HOME: path.join(elsewhere, ".codex"),
    GEMINI_CLI_HOME: elsewhere,
    COPILOT_HOME: path.join(elsewhere, ".copilot"),
  };
  for (const [env, folder, text] of [
    [{}, home, "{}\n"],
    [moved, elsewhere, "[]\n"],
  ]) {
    for (const name of [...Object.keys(names), ".claude/history"]) put(folder, `${name}.jsonl`, text);
    const server = await serve(t, [], { home, env });
    const { mirror } = openStream(t, server);
    await mirror.replayed();
    assert.deepEqual(
      Object.fromEntries(mirror.sources().map((source) => [source, mirror.text(source)])),
      Object.fromEntries(Object.values(names).map((name) => [`${name}.jsonl`, text])),
    );
    assert.equal(server.command.stderr, "");
  }
});

test("with no folders it says so, offers the sample, and follows them once they appear", async (t) => {
  const server = await serve(t, []);
  const { command } = server;
  await command.when(() => /Found no Claude Code or Codex folder.*\n.*sample/.test(command.stderr));
  const { mirror, statuses } = openStream(t, server);
  const existing = () => statuses.at(-1)?.paths.filter(({ exists }) => exists).length;
  await mirror.when(() => existing() === 0);
  put(command.home, ".claude/projects/shop/a.jsonl", "{}\n");
  await mirror.holds("projects/shop/a.jsonl", "{}\n");
  await mirror.when(() => existing() === 1);
});

test("a session that no file belongs to is named, until it turns up", async (t) => {
  const folder = tempFolder(t);
  const server = await serve(t, [folder, "--session", "s1"]);
  const tail = new Command(t, ["tail", folder, "--session", "s1"]);
  for (const command of [server.command, tail]) {
    await command.when(() => command.stderr.includes("No file belongs to the session s1."));
  }
  const { mirror, statuses } = openStream(t, server);
  await mirror.when(() => statuses.at(-1)?.session.found === false);
  put(folder, "s1/subagents/agent-a1.jsonl", "");
  await mirror.when(() => statuses.at(-1).session.found);
});

test("a pipe without - is drained, and the command says how to follow it", async (t) => {
  for (const command of [(await serve(t, [tempFolder(t)])).command, new Command(t, ["tail", tempFolder(t)])]) {
    await new Promise((resolve) => command.process.stdin.write("x".repeat(4_000_000), resolve));
    await command.when(() => command.stderr.includes("To follow it, add - to the command."));
    assert.equal(await command.stop(), 0);
  }
});

test("--sample watches nothing", async (t) => {
  assert.deepEqual(await statusOf(await serve(t, ["--sample"])), { paths: [], stdin: false, sample: true });
});

test("hooks prints settings for each event, and writes nothing but the secret", async (t) => {
  const home = tempFolder(t);
  const { code, stdout } = await runCommand(t, ["hooks"], { home });
  const { hooks } = JSON.parse(stdout);
  assert.equal(code, 0);
  for (const event of [
    "SubagentStart",
    "SubagentStop",
    "StopFailure",
    "PreToolUse",
    "PermissionRequest",
    "SessionEnd",
  ]) {
    assert.deepEqual(hooks[event], [{ hooks: [{ type: "http", url: hooks.Stop[0].hooks[0].url, timeout: 5 }] }]);
  }
  assert.match(hooks.Stop[0].hooks[0].url, /^http:\/\/127\.0\.0\.1:4400\/hook\?token=[\da-f]{32}$/);
  assert.deepEqual(
    blobsIn(home).map(({ source }) => source),
    [`${path.basename(home)}/${SECRET}`],
  );
});

test(
  "tokens outlast a restart, differ between users, and come from a file that only the user can read",
  POSIX,
  async (t) => {
    const home = tempFolder(t);
    const hooksOf = async (options) => (await runCommand(t, ["hooks"], options)).stdout;
    const together = await Promise.all([1, 2, 3].map(() => hooksOf({ home })));
    assert.equal(new Set([...together, await hooksOf({ home })]).size, 1);
    assert.notEqual(await hooksOf(), together[0]);
    assert.equal(fs.statSync(path.join(home, SECRET)).mode & 0o777, 0o600);
    assert.equal(fs.statSync(path.dirname(path.join(home, SECRET))).mode & 0o777, 0o700);
  },
);

test("a secret that is exposed or damaged is not used", POSIX, async (t) => {
  const home = tempFolder(t);
  const { token } = await serve(t, ["--sample"], { home });
  fs.chmodSync(path.join(home, SECRET), 0o644);
  const server = await serve(t, ["--sample"], { home });
  assert.notEqual(server.token, token);
  await server.command.when(() => /other users can read it.*Hooks are off/.test(server.command.stderr));

  fs.chmodSync(put(home, SECRET, ""), 0o600);
  const { code, stderr } = await runCommand(t, ["hooks"], { home });
  assert.equal(code, 1);
  assert.match(stderr, /^swarmlens: Cannot use .*secret: it is damaged\. Delete it to get a new one\.\n$/);
});

test("the browser is given a link that works once and holds no token", POSIX, async (t) => {
  const folder = tempFolder(t);
  // It fails on purpose, since the command says so once the browser has ended.
  const BROWSER = put(folder, "browser", `#!/bin/sh\nprintf %s "$1" > "${folder}/link"\nexit 1\n`);
  fs.chmodSync(BROWSER, 0o700);
  const command = new Command(t, ["--sample", "--port", "0"], { env: { BROWSER } });
  await command.when(() => command.stdout && command.stderr.includes("Cannot open a browser"));
  const url = new URL(command.stdout.trim());
  const link = new URL(fs.readFileSync(path.join(folder, "link"), "utf8"));
  assert.ok(!link.href.includes(url.searchParams.get("token")));
  assert.equal((await request({ url }, "/launch?ticket=wrong")).status, 401);
  assert.equal((await request({ url }, link.pathname + link.search)).headers.location, `/${url.search}`);
  assert.equal((await request({ url }, link.pathname + link.search)).status, 401);
});
