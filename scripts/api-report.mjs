// usage: node scripts/api-report.mjs [--update]
// Compares the types of each entry point in pkg/ with its report in api/, so that no change to them goes unseen.
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { Extractor, ExtractorConfig, ExtractorLogLevel } from "@microsoft/api-extractor";
import { ROOT, ScriptError, main } from "./lib/programs.mjs";

const MANIFEST = path.join(ROOT, "package.json");
const REPORTS = path.join(ROOT, "api");

/**
 * @param {string} name
 * @param {string} types The entry's declarations.
 * @param {boolean} update
 * @returns {string[]} What is wrong.
 */
function checkEntry(name, types, update) {
  const entry = path.join(ROOT, types);
  const quiet = { default: { logLevel: ExtractorLogLevel.None, addToApiReportFile: false } };
  const compilerOptions = { strict: true, module: "nodenext", target: "es2023", types: ["node"], skipLibCheck: true };
  const config = ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: MANIFEST,
    configObject: {
      projectFolder: ROOT,
      mainEntryPointFilePath: entry,
      compiler: { overrideTsconfig: { compilerOptions, files: [entry] } },
      newlineKind: "lf",
      apiReport: {
        enabled: true,
        reportFileName: name,
        reportFolder: REPORTS,
        reportTempFolder: path.join(ROOT, "build", "api"),
        includeForgottenExports: true,
      },
      messages: { extractorMessageReporting: quiet, tsdocMessageReporting: quiet },
    },
  });
  const result = Extractor.invoke(config, {
    localBuild: update,
    printApiReportDiff: !update,
    messageCallback: (message) => {
      if (/^console-(preamble|compiler-version-notice)$/.test(message.messageId)) message.handled = true;
    },
  });
  const report = fs.readFileSync(path.join(ROOT, "build", "api", `${name}.api.md`), "utf8");
  const untyped = report.split("\n").filter((line) => /^(?!\s*(>|\/\/)).*\bany\b/.test(line));
  return [
    ...(result.succeeded ? [] : [`api/${name}.api.md is out of date. If the change is meant, run: npm run api`]),
    ...untyped.map((line) => `A public type of ${name} is \`any\`: ${line.trim()}`),
  ];
}

await main(() => {
  const { update = false } = parseArgs({ options: { update: { type: "boolean" } } }).values;
  /** @type {Record<string, { types?: string } | null>} */
  const entries = JSON.parse(fs.readFileSync(MANIFEST, "utf8")).exports;
  fs.mkdirSync(REPORTS, { recursive: true });
  const problems = Object.entries(entries).flatMap(([subpath, entry]) =>
    // The entries below ui/ only give what it has, one element at a time or as JSX.
    entry?.types && !subpath.startsWith("./ui/") ? checkEntry(subpath.slice(2) || "index", entry.types, update) : [],
  );
  if (problems.length > 0) throw new ScriptError(problems.join("\n"));
});
