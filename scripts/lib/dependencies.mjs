import { run } from "./programs.mjs";
import { unlessCurrent } from "./stamp.mjs";

/** Installs the npm packages when the lock file has changed. Scripts stay off, or `prepare` would build from here. */
export const ensureDependencies = () =>
  unlessCurrent({ stamp: "node_modules/.swarmlens-stamp", inputs: ["package-lock.json"] }, () =>
    run("npm", ["install", "--include=dev", "--ignore-scripts", "--no-save", "--no-global", "--no-audit", "--no-fund"]),
  );
