// `swarmlens usage`: tokens and cost over a range of time, as a table.
import { existsSync } from "node:fs";
import type { UsageGrouping } from "../model/api.js";
import { GROUPINGS } from "../model/checks.js";
import type { UsageRow } from "../model/rows.js";
import { defaultPaths } from "../node/default-paths.js";
import { UNKNOWN, formatCost, formatExact, formatTokens, totalTokens } from "../text/figures.js";
import { inertJson, inertLine } from "../text/inert.js";
import { projectNames } from "../text/projects.js";
import { READING_FLAGS, nowOf, readPaths } from "./read-paths.js";
import { tableLines } from "./table.js";
import { parseBound } from "./times.js";
import { UsageError, choicesOf, parseFlags } from "./usage.js";

const FLAGS = {
  ...READING_FLAGS,
  since: { type: "string" },
  until: { type: "string" },
  by: { type: "string", multiple: true },
  json: { type: "boolean" },
} as const;

const FIGURES = ["AGENTS", "FAILED", "INPUT", "OUTPUT", "CACHE", "COST"];

const figuresOf = ({ agents, failed, tokens, cost }: UsageRow): string[] => [
  formatExact(agents),
  formatExact(failed),
  formatTokens(tokens, ({ input }) => input),
  formatTokens(tokens, ({ output }) => output),
  formatTokens(tokens, ({ cacheRead, cacheWrite }) => cacheRead + cacheWrite),
  formatCost(cost),
];

const tokensIn = ({ tokens }: UsageRow): number => (tokens ? totalTokens(tokens) : 0);
const dearestFirst = (a: UsageRow, b: UsageRow): number =>
  (b.cost?.usd ?? 0) - (a.cost?.usd ?? 0) || tokensIn(b) - tokensIn(a);

function renderTable(rows: UsageRow[], total: UsageRow, groupBy: UsageGrouping[]): string[] {
  const projectOf = projectNames(rows.map(({ key }) => ({ cwd: key.project })));
  const labelOf = ({ key }: UsageRow, by: UsageGrouping): string =>
    inertLine(by === "project" ? projectOf({ cwd: key.project }) : (key[by] ?? UNKNOWN));
  const ordered = groupBy.includes("day") ? rows : rows.toSorted(dearestFirst);
  const table = [
    [...groupBy.map((by) => by.toUpperCase()), ...FIGURES],
    ...ordered.map((row) => [...groupBy.map((by) => labelOf(row, by)), ...figuresOf(row)]),
    [...groupBy.map((_, column) => (column === 0 ? "Total" : "")), ...figuresOf(total)],
  ];
  return tableLines(table, (column) => column >= groupBy.length);
}

/** What the marks in the table mean. */
function notesOn(shown: UsageRow[], byModel: UsageRow[]): string[] {
  const unpriced = byModel.filter(({ tokens, cost }) => tokens && (!cost || (cost.partial && tokens.exact)));
  const models = unpriced.map(({ key }) => key.model ?? "an unnamed model").join(", ");
  const notes = [
    shown.some(({ tokens, cost }) => tokens?.exact === false || cost?.partial) && "+ is a lower bound.",
    shown.some(({ cost }) => cost?.basis === "share") &&
      "~ includes an estimated share of a total that the client stated.",
    shown.some(({ cost }) => cost?.basis === "stated") && "Where a rate is missing, the client's own figure is used.",
    models !== "" && inertLine(`A rate is missing for ${models}. Give it with --prices FILE.`),
  ];
  return notes.filter((note) => note !== false);
}

function ownFolders(): string[] {
  const paths = defaultPaths().filter((each) => existsSync(each));
  if (paths.length > 0) return paths;
  throw new Error("Found no folder of Claude Code, Codex, Gemini CLI or Copilot CLI. Name a file or a folder.");
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags(args, FLAGS);
  const groupBy = choicesOf("by", values.by ?? ["day"], GROUPINGS);
  const now = nowOf(values);
  const from = values.since === undefined ? undefined : parseBound("--since", values.since, now);
  const to = values.until === undefined ? undefined : parseBound("--until", values.until, now);
  if ((from ?? -Infinity) >= (to ?? Infinity)) throw new UsageError("--since must be earlier than --until.");

  const { swarm, exitCode } = await readPaths(positionals.length > 0 ? positionals : ownFolders(), values);
  const rows = swarm.usage({ from, to, groupBy });
  const [total] = swarm.usage({ from, to });
  let lines = ["Nothing was used in this range."];
  if (values.json) lines = [inertJson(rows)];
  else if (total) {
    const notes = notesOn([total, ...rows], swarm.usage({ from, to, groupBy: ["model"] }));
    lines = [...renderTable(rows, total, groupBy), ...(notes.length > 0 ? ["", ...notes] : [])];
  }
  process.stdout.write(`${lines.join("\n")}\n`);
  return exitCode;
}
