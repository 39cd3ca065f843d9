import { KINDS, check } from "./checks.js";
import type { Notification } from "./rows.js";

/** What a plugin is told of a subagent. The model also reads these as input. */
export type HookContext =
  | { event: "SubagentStarted"; parent_session_id: string; subagent_name: string; task_preview: string }
  | {
      event: "SubagentCompleted";
      parent_session_id: string;
      subagent_name: string;
      /** The error, when it did not succeed. */
      result_preview: string;
      duration_ms: number;
      success: boolean;
    };

/** The context for a spawn or a completion. Null for any other notification. */
export function hookContext(notification: Notification): HookContext | null {
  check(notification, KINDS.object, "The notification");
  if (notification.type !== "subagent:spawned" && notification.type !== "subagent:completed") return null;
  const { agent } = notification;
  const who = { parent_session_id: agent.sessionId, subagent_name: agent.name };
  if (notification.type === "subagent:spawned") {
    return { event: "SubagentStarted", ...who, task_preview: agent.taskPreview ?? "" };
  }
  const { success } = notification;
  return {
    event: "SubagentCompleted",
    ...who,
    result_preview: (success ? agent.resultPreview : (agent.error ?? agent.resultPreview)) ?? "",
    duration_ms: agent.startedAt === null || agent.endedAt === null ? 0 : agent.endedAt - agent.startedAt,
    success,
  };
}
