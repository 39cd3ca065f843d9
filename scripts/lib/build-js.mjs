// pkg-template/ and www/ to pkg/.
import fs from "node:fs";
import path from "node:path";
import { GENERATED, GLUE, WASM } from "./build-wasm.mjs";
import { ROOT, packageBin, runNode } from "./programs.mjs";

const PKG = path.join(ROOT, "pkg");

/** One module for each source file, with its declarations. Types are checked by `npm run lint`. */
function compileModules() {
  runNode([packageBin("typescript", "tsc"), "--project", "pkg-template", "--noCheck"]);
  fs.mkdirSync(path.join(PKG, "generated"), { recursive: true });
  for (const file of [GLUE, path.join(GENERATED, "swarmlens.d.ts"), WASM].filter(fs.existsSync)) {
    fs.copyFileSync(file, path.join(PKG, "generated", path.basename(file)));
  }
  if (fs.existsSync(path.join(PKG, "cli", "main.js"))) fs.chmodSync(path.join(PKG, "cli", "main.js"), 0o755);
}

/** The model and the elements as one classic script, for pages that cannot load modules. */
async function bundleClassicScript() {
  const { build } = await import("esbuild");
  const entry = path.join(PKG, "ui", "classic.js");
  await build({
    entryPoints: [entry],
    outfile: path.join(PKG, "swarmlens.classic.js"),
    bundle: true,
    minify: true,
    format: "iife",
    globalName: "swarmlens",
    target: "es2022",
    logLevel: "warning",
  });
  fs.rmSync(entry);
  fs.rmSync(path.join(PKG, "ui", "classic.d.ts"));
}

function buildViewer() {
  runNode([path.join(ROOT, "www", "build.mjs")]);
  fs.cpSync(path.join(ROOT, "www", "dist"), path.join(PKG, "viewer"), { recursive: true });
}

export async function buildJs() {
  fs.rmSync(PKG, { recursive: true, force: true });
  compileModules();
  for (const step of [bundleClassicScript, buildViewer]) {
    if (!fs.existsSync(path.join(ROOT, step === buildViewer ? "www/build.mjs" : "pkg/ui/classic.js"))) continue;
    try {
      await step();
    } catch (error) {
      console.error(`${step.name} left out: ${String(error).split("\n")[0]}`);
    }
  }
}
