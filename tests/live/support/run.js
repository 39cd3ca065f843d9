// A made-up run, and ways to compare models of it.
import { createSwarm } from "swarmlens";
import { SessionFiles, START, toolUse, uuid } from "../../support/transcript.js";
import { put } from "./files.js";

/** A clock at which the run has just happened. */
export const justAfter = () => START + 20_000;

/** @param {import("node:test").TestContext} t @param {import("swarmlens").SwarmOptions} [options] */
export async function newSwarm(t, options) {
  const swarm = await createSwarm({ now: justAfter, ...options });
  t.after(swarm.dispose);
  return swarm;
}

export const SESSION = uuid(900);
export const NAMES = ["Check the cart", "Check the tax", "Read the rates", "Scan the routes"];

/** One subagent that completes, one that fails after its own child completes, and a workflow of one member. */
export function runSources(sessionId = SESSION) {
  const files = new SessionFiles(sessionId);
  const tag = sessionId.slice(0, 8);
  /** @type {(parent: import("../../support/transcript.js").Transcript, at: number, index: number) => Spawned} */
  const spawn = (parent, at, index) => {
    const [id, call, description] = [`a${tag}0000000${index}`, `toolu_${tag}${index}`, NAMES[index]];
    const prompt = `${description}, and report in one line: naïve totals in €.`;
    parent.reply(at, [
      toolUse(call, "Agent", { description, prompt, subagent_type: "Explore", run_in_background: false }),
    ]);
    const own = files.subagent(id, {
      agentType: "Explore",
      description,
      toolUseId: call,
      parentAgentId: parent.agentId,
    });
    own.prompt(at + 100, prompt).reply(at + 200, [toolUse(`${call}r`, "Read", { file_path: "cart.js" })]);
    return { id, call, own: own.result(at + 300, `${call}r`, "export const total = 0;") };
  };
  files.main.prompt(0, "Audit the shop.");
  const cart = spawn(files.main, 1000, 0);
  cart.own.answer(2000, "The cart is right.");
  const content = [{ type: "text", text: "The cart is right." }];
  files.main.result(2100, cart.call, "The cart is right.", {
    details: { status: "completed", agentId: cart.id, content },
  });

  const tax = spawn(files.main, 3000, 1);
  const rates = spawn(tax.own, 4000, 2);
  rates.own.answer(5000, "The rate is 20%.");
  tax.own.result(5100, rates.call, "The rate is 20%.").fail(6000, "API Error: 500");
  files.main.result(6100, tax.call, "API Error: 500", { isError: true });

  const member = files.workflow(7000, `toolu_${tag}w`, "routes")(`a${tag}00000009`, NAMES[3] ?? "", "Scan");
  member.prompt(7100, "Scan the routes.").answer(8000, "Done.");
  files.main.answer(9000, "The audit is done.");
  return files.sources();
}
/** @typedef {{ id: string, call: string, own: import("../../support/transcript.js").Transcript }} Spawned */

/** What a model says of its run, without what depends on when the bytes came. @param {import("swarmlens").Swarm} swarm */
export function picture(swarm) {
  const { sessions, agents, dispatches, diagnostics } = swarm.getSnapshot();
  return {
    sessions: sessions.map((session) => ({ ...session, revision: 0 })),
    agents,
    dispatches,
    diagnostics,
    histories: agents.map(({ id }) => swarm.history(id, { limit: 10_000 }).items),
  };
}

/** @param {import("swarmlens").Snapshot} snapshot */
export const subagentsOf = ({ agents }) => agents.filter(({ kind }) => kind === "subagent");

/** @param {string} event @param {string} agentId */
export const hook = (event, agentId, sessionId = SESSION) => ({
  hook_event_name: event,
  session_id: sessionId,
  cwd: "/home/dev/shop",
  agent_id: agentId,
  agent_type: "Explore",
  ...(event === "SubagentStop" && { last_assistant_message: `The answer of ${agentId}.` }),
});

/** @param {object[]} records */
export const lines = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

/**
 * Starts a background subagent now, as Claude Code would write it, and gives the function that finishes it.
 * @param {string} folder
 * @param {string} agentId
 * @param {string} description
 */
export function startAgent(folder, agentId, description) {
  const files = new SessionFiles(SESSION);
  const own = files.subagent(agentId, {});
  const stem = `-home-dev-shop/${SESSION}/subagents/agent-${agentId}`;
  const sidecar = { agentType: "Explore", description, requestShape: "background" };
  const flush = () => put(folder, `${stem}.jsonl`, `${own.lines.splice(0).join("\n")}\n`, { append: true });
  put(folder, `${stem}.meta.json`, JSON.stringify(sidecar));
  own.prompt(Date.now() - START, `${description}.`);
  flush();
  return () => {
    own.answer(Date.now() - START, `Finished: ${description}.`);
    flush();
    put(folder, `${stem}.meta.json`, JSON.stringify({ ...sidecar, finished: true }));
  };
}
