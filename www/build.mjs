// Builds the viewer into www/dist: a static site that also works from file://. The package must be built first.
import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { standalonePage } from "./standalone.mjs";

const here = (/** @type {string} */ relative) => fileURLToPath(new URL(relative, import.meta.url));

fs.rmSync(here("dist"), { recursive: true, force: true });
fs.cpSync(here("public"), here("dist"), { recursive: true });
fs.copyFileSync(here("../node_modules/@fontsource-variable/inter/LICENSE"), here("dist/inter-license.txt"));

const options = { bundle: true, minify: true, target: "es2022", logLevel: /** @type {const} */ ("warning") };

await build({
  ...options,
  entryPoints: [
    { in: here("src/main.ts"), out: "viewer" },
    { in: here("src/viewer.css"), out: "viewer" },
  ],
  outdir: here("dist"),
  // A page on file:// cannot load modules.
  format: "iife",
  loader: { ".woff2": "file" },
  assetNames: "[name]",
});

const built = (/** @type {string} */ name) => fs.readFileSync(here(`dist/${name}`), "utf8");
const styles = await build({
  ...options,
  entryPoints: [here("src/viewer.css")],
  loader: { ".woff2": "dataurl" },
  write: false,
});
const page = standalonePage({
  page: built("index.html"),
  script: built("viewer.js"),
  style: styles.outputFiles.map(({ text }) => text).join(""),
  icon: built("icon.svg"),
  notices: built("inter-license.txt"),
});
fs.writeFileSync(here("dist/standalone.js"), `globalThis.swarmlensPage = ${JSON.stringify(page)};\n`);
