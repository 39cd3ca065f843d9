// pkg-template/ and www/ to pkg/.
import fs from "node:fs";
import path from "node:path";
import { SHIPPED, WASM } from "./build-wasm.mjs";
import { ROOT, ScriptError, packageBin, runNode } from "./programs.mjs";
import { unlessCurrent } from "./stamp.mjs";

const PKG = path.join(ROOT, "pkg");

/** One module for each source file, with its declarations. Types are checked by `npm run lint`. */
function compileModules() {
  if (!fs.existsSync(WASM)) throw new ScriptError("The wasm has not been built yet. Run: npm run build");
  runNode([packageBin("typescript", "tsc"), "--project", "pkg-template", "--noCheck"]);
  fs.mkdirSync(path.join(PKG, "generated"), { recursive: true });
  for (const file of SHIPPED) {
    fs.copyFileSync(file, path.join(PKG, "generated", path.basename(file)));
  }
  fs.chmodSync(path.join(PKG, "cli", "main.js"), 0o755);
}

/**
 * Bundles an entry of pkg/ into a classic script, which takes its place.
 * @param {string} entry Without its extension.
 * @param {string} [globalName]
 */
async function takeAsScript(entry, globalName) {
  const { build } = await import("esbuild");
  const { outputFiles } = await build({
    entryPoints: [path.join(PKG, `${entry}.js`)],
    write: false,
    bundle: true,
    minify: true,
    format: "iife",
    globalName,
    target: "es2022",
    logLevel: "warning",
  });
  for (const extension of ["js", "d.ts"]) fs.rmSync(path.join(PKG, `${entry}.${extension}`));
  return outputFiles.map(({ text }) => text).join("");
}

/**
 * Makes a module whose `script` is the text of a worker, which then starts without a file.
 * @param {string} entry
 * @param {string} module
 */
async function inlineScript(entry, module) {
  fs.writeFileSync(path.join(PKG, module), `export const script = ${JSON.stringify(await takeAsScript(entry))};\n`);
}

/** The model's worker is also a file, for hosts to serve. */
async function bundleWorkers() {
  await inlineScript("threads/parser-entry", "threads/parser-script.js");
  const { version } = JSON.parse(fs.readFileSync(path.join(ROOT, "package.json"), "utf8"));
  fs.writeFileSync(path.join(PKG, "worker", "release.js"), `export const release = ${JSON.stringify(version)};\n`);
  fs.writeFileSync(path.join(PKG, "swarmlens.worker.js"), await takeAsScript("worker/file-entry"));
  await inlineScript("worker/inline-entry", "worker/script.js");
}

/** The model and the elements as one classic script, for pages that cannot load modules. */
async function bundleClassicScript() {
  fs.writeFileSync(path.join(PKG, "swarmlens.classic.js"), await takeAsScript("ui/classic", "swarmlens"));
}

/** `report` is a short process, and loading its many modules one by one would be a good part of it. */
async function bundleReport() {
  const { build } = await import("esbuild");
  const file = path.join(PKG, "cli", "report.js");
  await build({
    entryPoints: [file],
    outfile: file,
    allowOverwrite: true,
    bundle: true,
    packages: "external",
    // The command tells its errors by their class.
    external: ["./usage.js"],
    format: "esm",
    platform: "node",
    logLevel: "warning",
  });
}

function buildViewer() {
  runNode([path.join(ROOT, "www", "build.mjs")]);
  fs.cpSync(path.join(ROOT, "www", "dist"), path.join(PKG, "viewer"), { recursive: true });
}

async function compile() {
  fs.rmSync(PKG, { recursive: true, force: true });
  compileModules();
  await bundleWorkers();
  await bundleClassicScript();
  await bundleReport();
  buildViewer();
}

/** It leaves a current pkg/ alone, since packing runs the build too, and other tests are reading pkg/ by then. */
export const buildJs = () =>
  unlessCurrent(
    {
      stamp: "build/js.stamp",
      inputs: [
        "pkg-template",
        "www",
        "package.json",
        "package-lock.json",
        "tsconfig.base.json",
        "scripts/lib/build-js.mjs",
      ],
      outputs: ["pkg/viewer/index.html", "www/dist/index.html"],
    },
    compile,
  );
