// The packed tarball, installed as a user would and run in each kind of host with no configuration.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import * as esbuild from "esbuild";
import * as vite from "vite";
import webpack from "webpack";
import { ROOT, packageBin } from "../../scripts/lib/programs.mjs";
import { launchBrowser } from "../support/browser.js";
import { serveFolder } from "../support/static-server.js";
import { EXPECTED, HOOKS } from "./app/job.js";
import { JOB_IN_NODE, installProject, makeTempFolder, pathWithoutRust } from "./project.js";

const STRICT_POLICY = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'";

let temp, project, browser, server;

before(async () => {
  temp = makeTempFolder();
  execFileSync("npm", ["pack", "--ignore-scripts", "--pack-destination", temp], { cwd: ROOT, stdio: "pipe" });
  const [tarball] = fs.readdirSync(temp);
  project = installProject(temp, path.join(temp, tarball), { PATH: pathWithoutRust(temp) });
  server = await serveFolder(project.folder);
  browser = await launchBrowser();
});

after(async () => {
  server?.close();
  await browser?.close();
  fs.rmSync(temp, { recursive: true, force: true });
});

const inProject = (...parts) => path.join(project.folder, ...parts);
const filesIn = (...parts) => fs.readdirSync(inProject(...parts), { recursive: true });
const wasmFilesIn = (...parts) => filesIn(...parts).filter((file) => file.endsWith(".wasm"));

function writePage(name, body) {
  fs.writeFileSync(
    inProject(name),
    `<!doctype html><meta charset="utf-8">${body.head ?? ""}<output></output>${body.scripts}`,
  );
  return name;
}

const modulePage = (name, src) => writePage(name, { scripts: `<script type="module" src="${src}"></script>` });

async function openPage(t, url) {
  const page = await browser.newPage();
  t.after(() => page.close());
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => {
    if (message.type() === "error" && !message.location().url.endsWith("favicon.ico")) errors.push(message.text());
  });
  await page.goto(url);
  return { page, errors };
}

async function assertJobRuns(t, url, { elements = false } = {}) {
  const { page, errors } = await openPage(t, url);
  const summary = await page.textContent("output:not(:empty)").catch(() => "no output");
  assert.deepEqual({ summary, errors }, { summary: EXPECTED, errors: [] });
  if (elements) await page.getByRole("row").filter({ hasText: "Explore" }).waitFor();
  assert.deepEqual(errors, []);
}

async function viteBuild(outDir, script) {
  const input = inProject(modulePage(`${outDir}.html`, script));
  await vite.build({
    root: project.folder,
    base: "./",
    logLevel: "error",
    build: { outDir, rollupOptions: { input } },
  });
  return `${server.url}${outDir}/${outDir}.html`;
}

test("the tarball holds the built package, with one wasm file and no sources", () => {
  const top = fs.readdirSync(inProject("node_modules", "swarmlens")).toSorted();
  assert.deepEqual(top, ["LICENSE", "README.md", "package.json", "pkg"]);
  assert.equal(wasmFilesIn("node_modules", "swarmlens").length, 1);
});

test("Node runs the job, and exits though an agent is still running", () => {
  assert.equal(project.node(JOB_IN_NODE), EXPECTED);
});

test("Node runs the job in a worker, bundled or not, and exits without disposing of it", async () => {
  const contents = `
    import { createWorkerSwarm } from "swarmlens/worker";
    import { runJob } from "./job.js";
    console.log((await runJob({ createSwarm: createWorkerSwarm })).summary);`;
  const outfile = path.join(temp, "worker-bundle.mjs");
  await esbuild.build({
    stdin: { contents, resolveDir: project.folder },
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
  });
  assert.deepEqual([project.node(contents), project.run(process.execPath, [outfile])], [EXPECTED, EXPECTED]);
});

test("CommonJS can require the package", () => {
  const source = `require("./job.js").runJob(require("swarmlens")).then(({ summary }) => console.log(summary))`;
  assert.equal(project.run(process.execPath, ["--input-type=commonjs", "--eval", source]), EXPECTED);
});

test("the slim entry runs on the exported wasm file", () => {
  const source = `
    import fs from "node:fs";
    import * as model from "swarmlens/slim";
    import { runJob } from "./job.js";
    await model.init(fs.readFileSync(new URL(import.meta.resolve("swarmlens/swarmlens.wasm"))));
    console.log((await runJob(model)).summary);`;
  assert.equal(project.node(source), EXPECTED);
});

test("every entry can be imported on a server", () => {
  const source = `
    for (const entry of ["", "/slim", "/ui", "/node", "/prices", "/worker"]) {
      console.log(Object.keys(await import("swarmlens" + entry)).length > 0);
    }`;
  assert.deepEqual(project.node(source).split("\n"), Array(6).fill("true"));
});

test("a server bundle runs the job, away from node_modules", async () => {
  const outfile = path.join(temp, "server-bundle.mjs");
  const stdin = { contents: JOB_IN_NODE, resolveDir: project.folder };
  await esbuild.build({ stdin, outfile, bundle: true, platform: "node", format: "esm" });
  assert.equal(project.run(process.execPath, [outfile]), EXPECTED);
});

test("the model pulls in no UI, Node, price or third-party code", async () => {
  const stdin = { contents: `export * from "swarmlens";`, resolveDir: project.folder };
  const { metafile } = await esbuild.build({ stdin, bundle: true, format: "esm", write: false, metafile: true });
  const modules = Object.keys(metafile.inputs).filter((file) => file !== "<stdin>");
  assert.ok(modules.length > 0);
  const ofTheModel = /node_modules\/swarmlens\/pkg\/(?!(ui|node|cli|viewer)\/|prices)/;
  assert.deepEqual(
    modules.filter((file) => !ofTheModel.test(file)),
    [],
  );
});

for (const [module, moduleResolution] of [
  ["nodenext", "nodenext"],
  ["esnext", "bundler"],
]) {
  test(`the types compile strictly under ${moduleResolution} resolution`, () => {
    const compilerOptions = {
      module,
      moduleResolution,
      target: "es2022",
      lib: ["es2022", "dom"],
      types: [],
      strict: true,
    };
    fs.writeFileSync(inProject("types.json"), JSON.stringify({ compilerOptions, files: ["types.ts"] }));
    const args = [packageBin("typescript", "tsc"), "--project", "types.json", "--noEmit"];
    const { status, stdout } = spawnSync(process.execPath, args, { cwd: project.folder, encoding: "utf8" });
    assert.deepEqual({ status, stdout }, { status: 0, stdout: "" });
  });
}

for (const [job, script, shows] of [
  ["the job", "page", { elements: true }],
  ["the job in a worker", "page-in-worker", {}],
]) {
  test(`a Vite dev server runs ${job}`, async (t) => {
    modulePage("index.html", `./${script}.js`);
    // What an earlier server prepared would make this one reload its page.
    fs.rmSync(inProject("node_modules", ".vite"), { recursive: true, force: true });
    const dev = await vite.createServer({
      root: project.folder,
      logLevel: "error",
      server: { host: "127.0.0.1", port: 0 },
    });
    t.after(() => dev.close());
    await dev.listen();
    await assertJobRuns(t, dev.resolvedUrls.local[0], shows);
  });

  test(`a Vite build runs ${job}, with no stray wasm file`, async (t) => {
    await assertJobRuns(t, await viteBuild(`vite-${script}`, `./${script}.js`), shows);
    assert.deepEqual(wasmFilesIn(`vite-${script}`), []);
  });

  test(`a webpack build runs ${job}, with no stray wasm file`, async (t) => {
    const out = `webpack-${script}`;
    const config = {
      mode: "production",
      context: project.folder,
      entry: `./${script}.js`,
      output: { path: inProject(out) },
    };
    const { errors, warnings } = (await promisify(webpack)(config)).compilation;
    const notAboutSize = warnings.filter(({ name }) => !/SizeLimit|NoAsyncChunks/.test(name));
    assert.deepEqual([...errors, ...notAboutSize].map(String), []);
    assert.deepEqual(wasmFilesIn(out), []);
    await assertJobRuns(t, server.url + modulePage(`${out}.html`, `./${out}/main.js`), shows);
  });

  test(`an esbuild bundle runs ${job}`, async (t) => {
    const entryPoints = [inProject(`${script}.js`)];
    const { warnings } = await esbuild.build({ entryPoints, bundle: true, outdir: inProject("esbuild") });
    assert.deepEqual(warnings, []);
    await assertJobRuns(t, server.url + modulePage(`esbuild-${script}.html`, `./esbuild/${script}.js`), shows);
  });
}

test("a Vite build of the slim entry ships the wasm as its one file", async (t) => {
  await assertJobRuns(t, await viteBuild("vite-slim", "./page-slim.js"));
  assert.equal(wasmFilesIn("vite-slim").length, 1);
  for (const file of filesIn("vite-slim").filter((name) => name.endsWith(".js"))) {
    assert.doesNotMatch(fs.readFileSync(inProject("vite-slim", file), "utf8"), /AGFzbQ/, "the wasm is inlined too");
  }
});

test("a module script runs the job with no bundler", async (t) => {
  await assertJobRuns(t, server.url + modulePage("unbundled.html", "./page-unbundled.js"));
});

test("a module script runs the job in a worker with no bundler", async (t) => {
  const imports = { "swarmlens/worker": "./node_modules/swarmlens/pkg/worker/index.js" };
  const name = writePage("unbundled-worker.html", {
    head: `<script type="importmap">${JSON.stringify({ imports })}</script>`,
    scripts: `<script type="module" src="./page-in-worker.js"></script>`,
  });
  await assertJobRuns(t, server.url + name);
});

test("a page's own worker runs the job, and terminating it is a named error", async (t) => {
  const scripts = `<script src="node_modules/swarmlens/pkg/swarmlens.classic.js"></script>`;
  const { page } = await openPage(t, server.url + writePage("own-worker.html", { scripts }));
  const outcome = await page.evaluate(async (hooks) => {
    const worker = new Worker("node_modules/swarmlens/pkg/swarmlens.worker.js");
    const swarm = await swarmlens.createWorkerSwarm({ worker, onError() {} });
    await swarm.ingest(hooks);
    worker.terminate();
    return [await swarm.tick().catch(({ code }) => code), swarm.getSnapshot().agents.length];
  }, HOOKS);
  assert.deepEqual(outcome, ["worker-died", 3]);
});

test("a module worker runs the job", async (t) => {
  await assertJobRuns(t, server.url + modulePage("worker.html", "./page-worker.js"));
});

async function filePage(policy, model = "swarmlens") {
  const stdin = { contents: `import { showJob } from "./job.js"; showJob(${model});`, resolveDir: project.folder };
  await esbuild.build({ stdin, bundle: true, outfile: inProject("pane.js") });
  const name = writePage("pane.html", {
    head: `<meta http-equiv="Content-Security-Policy" content="${policy}">`,
    scripts: `<script src="node_modules/swarmlens/pkg/swarmlens.classic.js"></script><script src="pane.js"></script>`,
  });
  return pathToFileURL(inProject(name)).href;
}

test("a file:// page runs the job under a strict content security policy", async (t) => {
  await assertJobRuns(t, await filePage(STRICT_POLICY), { elements: true });
});

test("a file:// page runs the job in a worker if its policy allows one, and is told the remedy if not", async (t) => {
  const inWorker = "{ createSwarm: swarmlens.createWorkerSwarm }";
  await assertJobRuns(t, await filePage(`${STRICT_POLICY}; worker-src blob:`, inWorker));
  const { page } = await openPage(t, await filePage(STRICT_POLICY));
  const failure = await page.evaluate(() =>
    swarmlens.createWorkerSwarm().catch(({ code, message }) => ({ code, message })),
  );
  assert.equal(failure.code, "worker-unavailable");
  assert.match(failure.message, /blob: in worker-src/);
});

test("a policy that forbids wasm gives an error that names the remedy", async (t) => {
  const { page } = await openPage(t, await filePage(STRICT_POLICY.replace(" 'wasm-unsafe-eval'", "")));
  const failure = await page.evaluate(() => swarmlens.createSwarm().catch(({ code, message }) => ({ code, message })));
  assert.equal(failure.code, "wasm-unavailable");
  assert.match(failure.message, /wasm-unsafe-eval/);
});

test("the installed command prints a report", () => {
  const { file, env } = project.command;
  assert.match(project.run(file, ["report", "-"], { env, input: HOOKS }), /completed .*Explore/);
});

test("the installed command serves the viewer", async (t) => {
  const { file, env } = project.command;
  const child = spawn(file, ["--sample", "--no-open", "--port", "0"], { env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  t.after(() => (child.kill(), exited));
  const { value: line } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  const { page, errors } = await openPage(t, /http:\S+/.exec(line)[0]);
  await page.getByRole("row").first().waitFor();
  assert.deepEqual(errors, []);
});
