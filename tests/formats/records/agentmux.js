// AgentMux's events, for one block. Times are milliseconds after `T0`.
import { T0 } from "../../support/model.js";

export const frame = (event) => ({ eventtype: "rpc", data: { command: "eventrecv", data: event } });
export const item = (at, type, fields) => ({ agent_id: "", event_type: { type, ...fields }, timestamp: T0 + at });

export function block(parentBlockId, sessionId) {
  const event = (name, data) => ({ event: name, data: { parentBlockId, ...data } });
  const solo = (agentId) => `solo:${agentId}`;
  return {
    spawned: (agentId, dispatchId = solo(agentId)) =>
      event("subagent:spawned", { agentId, dispatchId, sessionId, slug: "calm-winding-otter", model: null }),
    completed: (agentId, dispatchId = solo(agentId)) => event("subagent:completed", { agentId, dispatchId }),
    abandoned: (...agentIds) => event("subagent:abandoned", { agentIds }),
    named: (agentId, displayName) => ({ event: "subagent:named", data: { agentId, displayName } }),
    updated: (agentId) => event("subagent:updated", { agentId }),
    activity: (agentId, events) => event("subagent:activity", { agentId, events, dispatchId: solo(agentId) }),
    batch: (dispatchId, members) => event("dispatch:activity", { dispatchId, sessionId, members }),
    dispatch: (dispatchId, data) => event("dispatch:updated", { dispatchId, sessionId, status: "running", ...data }),
    backfill: (status) => ({ event: "subagent:backfill_status", scopes: [`block:${parentBlockId}`], data: { status } }),
    pruned: () => ({ event: "subagent:block_pruned", data: { blockId: parentBlockId } }),
  };
}
