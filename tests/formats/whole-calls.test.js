// `readCall` on the fixtures, in each of which a main agent starts a subagent.
import fs from "node:fs";
import { test } from "node:test";
import { assertHas, openModel } from "../support/model.js";

const prompt = "Water the roses.";
const GEMINI = {
  name: "invoke_agent",
  input: { agent_name: "gardener", prompt },
  output: "Subagent 'gardener' finished.\nTermination Reason: GOAL\nResult:\nWatered.",
};
const OPENCODE = {
  name: "task",
  input: { description: "Water", prompt, subagent_type: "general" },
  output: "<task_result>\nWatered.\n</task_result>",
};

const CALLS = {
  "ag-ui": { name: "gardener", input: { prompt }, output: "Watered." },
  "codex-app-server": { name: "spawn_agent", input: "/root/trees", output: "" },
  "codex-exec": { name: "spawn_agent", input: "Count the trees.", output: "completed" },
  "copilot-events": { name: "task", input: { description: "Water", prompt, agent_type: "task" }, output: "Watered." },
  "gemini-chat": GEMINI,
  "gemini-hooks": GEMINI,
  "gemini-stream-json": { ...GEMINI, output: "" },
  "opencode-events": OPENCODE,
  "opencode-export": OPENCODE,
  "opencode-run": OPENCODE,
};

async function assertCall(t, text, expected) {
  const { swarm } = await openModel(t);
  await swarm.load([new File([text], "run.jsonl")]);
  const main = swarm.getSnapshot().agents.find(({ kind }) => kind === "main");
  for (const half of ["tool-call", "tool-result"]) {
    const entry = swarm.history(main.id).items.find(({ kind }) => kind === half);
    assertHas(await swarm.readCall(entry), expected, half);
  }
}

for (const [format, call] of Object.entries(CALLS)) {
  const text = fs.readFileSync(new URL(`../fixtures/formats/${format}.jsonl`, import.meta.url), "utf8");
  test(`a call in ${format} reads the same from either half`, (t) => assertCall(t, text, { ...call, whole: true }));

  if (!call.output.includes("Watered.")) continue;
  test(`a result in ${format} that is longer than its preview is read whole`, (t) => {
    const lengthen = (words) => words.replaceAll("Watered.", "Watered. ".repeat(100).trim());
    return assertCall(t, lengthen(text), { output: lengthen(call.output), whole: true });
  });
}
