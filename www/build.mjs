// Builds the viewer into www/dist: a static site that also works from file://. The package must be built first.
import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = (/** @type {string} */ relative) => fileURLToPath(new URL(relative, import.meta.url));

fs.rmSync(here("dist"), { recursive: true, force: true });
fs.cpSync(here("public"), here("dist"), { recursive: true });
fs.copyFileSync(here("../node_modules/@fontsource-variable/inter/LICENSE"), here("dist/inter-license.txt"));

await build({
  entryPoints: [
    { in: here("src/main.ts"), out: "viewer" },
    { in: here("src/viewer.css"), out: "viewer" },
  ],
  outdir: here("dist"),
  bundle: true,
  minify: true,
  // A page on file:// cannot load modules.
  format: "iife",
  target: "es2022",
  loader: { ".woff2": "file" },
  assetNames: "[name]",
  logLevel: "warning",
});
