// One made-up run with a little of everything. Every prompt, input and result holds the word SECRET.
import { createSwarm } from "swarmlens";
import { MODEL, START, SessionFiles, toolUse } from "../support/transcript.js";

export const SESSION = "11111111-2222-4333-8444-555555555555";
export const NOW = START + 86_400_000;
export const IDS = {
  search: "a1111111111111111",
  nested: "a2222222222222222",
  failing: "a3333333333333333",
  scan: "a4444444444444444",
  fix: "a5555555555555555",
};

const dispatch = (id, description, prompt) =>
  toolUse(id, "Agent", { description, prompt, subagent_type: "Explore", run_in_background: false });

/** `description` is that of the subagent that fails. */
export function runSources({ session = SESSION, description = "Check the tests" } = {}) {
  const files = new SessionFiles(session);
  const own = (id) => (session === SESSION ? id : id.slice(0, -4) + session.slice(0, 4));
  const [search, nested, failing] = ["toolu_search", "toolu_nested", "toolu_failing"].map((id) =>
    session === SESSION ? id : id + session,
  );
  files.main
    .prompt(0, "SECRET request")
    .reply(1000, [dispatch(search, "Find the bug", "SECRET search"), dispatch(failing, description, "SECRET check")]);

  files
    .subagent(own(IDS.search), { agentType: "Explore", description: "Find the bug", toolUseId: search })
    .prompt(1100, "SECRET search")
    // Two calls that overlap, with neither inside the other.
    .reply(2000, [toolUse(own("toolu_read_0000"), "Read", { file_path: "SECRET.txt" })])
    .reply(2500, [toolUse(own("toolu_bash_0000"), "Bash", { command: "echo SECRET" })])
    .result(3000, own("toolu_read_0000"), "SECRET contents")
    .result(4000, own("toolu_bash_0000"), "SECRET failure", { isError: true })
    .reply(5000, [dispatch(nested, "Read the logs", "SECRET logs")])
    .result(7100, nested, "SECRET nested answer")
    .answer(8000, "SECRET answer");
  files
    .subagent(own(IDS.nested), { agentType: "Explore", toolUseId: nested, parentAgentId: own(IDS.search) })
    .prompt(5100, "SECRET logs")
    .answer(7000, "SECRET nested answer");
  files
    .subagent(own(IDS.failing), { agentType: "Explore", description, toolUseId: failing })
    .prompt(1200, "SECRET check")
    .fail(3200, "API Error: SECRET overloaded");
  files.main
    .result(3300, failing, "Agent terminated early due to an API error", { isError: true })
    .result(8100, search, "SECRET answer", { details: { status: "completed", agentId: own(IDS.search) } });

  const addMember = files.workflow(9000, own("toolu_workflow_0000"), "audit");
  addMember(own(IDS.scan), "scan:cart", "Scan").prompt(9100, "SECRET scan").answer(10_000, "SECRET scanned");
  addMember(own(IDS.fix), "fix:cart", "Fix").prompt(10_100, "SECRET fix").answer(12_000, "SECRET fixed");
  files.main.answer(13_000, "SECRET summary");
  return files.sources();
}

export async function modelOf(sources, options) {
  const pricing = { [MODEL]: { input: 1, output: 5, cacheRead: 0.1, cacheWrite: 1.25 } };
  const swarm = await createSwarm({ now: () => NOW, pricing, ...options });
  for (const { source, bytes } of sources) swarm.ingest(bytes, { source, live: false });
  for (const { source } of sources) swarm.end(source);
  return swarm;
}

/** Hook lines of the agent `a1`, from `[name, milliseconds or null, fields]`. */
export function hookSources(events) {
  const lines = events.map(([hook_event_name, at, fields]) => {
    const payload = { hook_event_name, session_id: "s1", agent_id: "a1", agent_type: "Explore", ...fields };
    return JSON.stringify(at === null ? payload : { ts: START + at, payload });
  });
  return [{ source: "hooks.jsonl", bytes: Buffer.from(lines.join("\n")) }];
}
