// The main job, as every host runs it: raw hooks in, agents and their statuses out.

const hook = (hook_event_name, fields) => JSON.stringify({ hook_event_name, session_id: "s1", ...fields });

export const HOOKS = [
  hook("SubagentStart", { agent_id: "a1", agent_type: "Explore" }),
  hook("SubagentStart", { agent_id: "a2", agent_type: "Plan" }),
  hook("PreToolUse", { agent_id: "a2", agent_type: "Plan", tool_name: "Read", tool_use_id: "t1" }),
  hook("SubagentStop", { agent_id: "a1", agent_type: "Explore", last_assistant_message: "Found it." }),
].join("\n");

export const EXPECTED = "Explore completed 0, Plan running 1";

export async function runJob({ createSwarm }) {
  const swarm = await createSwarm();
  await swarm.ingest(HOOKS);
  const subagents = swarm.getSnapshot().agents.filter(({ kind }) => kind === "subagent");
  return {
    swarm,
    summary: subagents.map(({ type, status, toolCount }) => `${type} ${status} ${toolCount}`).join(", "),
  };
}

/** Puts the summary in the page's <output>, and the model in a <swarm-tree>. */
export async function showJob(model) {
  const { swarm, summary } = await runJob(model);
  const tree = Object.assign(document.createElement("swarm-tree"), { swarm });
  tree.style.height = "300px";
  document.body.append(tree);
  document.querySelector("output").textContent = summary;
}
