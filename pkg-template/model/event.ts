// The input format for hosts with a runtime of their own. src/readers/swarmlens.rs reads it.
import type { Json } from "./api.js";

/** One thing that happened in a host's own runtime, for `ingest` or `connect`. More types may be added. */
export type SwarmEvent = {
  /** Marks the record as this format. Its value is the format's version. */
  swarmlensEvent: 1;
  sessionId: string;
  /** Epoch milliseconds or RFC 3339. A live event without one is dated by its arrival. */
  at?: number | string;
  /** Unique within the session. An event that is delivered twice under one id counts once. */
  id?: string;
} & (
  | {
      /** A subagent begins. After its end, this is a retry unless `continuation` is set. */
      type: "agent.start";
      /** Unique within the session. */
      agentId: string;
      /** The `agentId` of the subagent that started it. Default: whoever made the tool call, or the main agent. */
      parentId?: string;
      /** The tool call that started it. */
      toolUseId?: string;
      name?: string;
      agentType?: string;
      model?: string;
      task?: string;
      /** It may outlive its parent's turn and the call that started it. */
      background?: boolean;
      /** It had finished, and was given more to do. */
      continuation?: boolean;
      /** The workflow run that it is a member of. */
      workflow?: { id: string; name?: string; phase?: string };
    }
  | {
      type: "agent.end";
      agentId: string;
      /** Default: `failed` if there is an `error`, else `completed`. */
      status?: "completed" | "failed" | "stopped";
      result?: Json;
      error?: string;
    }
  | {
      /** The host judged a subagent's result. A rejection makes it `failed`. */
      type: "agent.validated";
      agentId: string;
      passed: boolean;
      message?: string;
    }
  | {
      type: "tool.start";
      /** Left out for the main agent, here and in the next three. */
      agentId?: string;
      /** Unique within the session. */
      toolUseId: string;
      name: string;
      input?: Json;
    }
  | {
      type: "tool.end";
      agentId?: string;
      toolUseId: string;
      /** Default: `ok`. */
      status?: "ok" | "error" | "interrupted";
      output?: Json;
    }
  | {
      type: "message";
      agentId?: string;
      /** To the agent, from it, or from the runtime. */
      role: "user" | "assistant" | "system";
      text: string;
    }
  | {
      /** The tokens of one reply. */
      type: "usage";
      agentId?: string;
      /** Events with the same one count once, at their largest. */
      messageId?: string;
      model?: string;
      /** `input` leaves out the cached tokens. */
      tokens: { input: number; output: number; cacheRead?: number; cacheWrite?: number };
    }
  | {
      /** The main agent's turn is over, and so are its foreground children. */
      type: "turn.end";
      /** As in `agent.end`. */
      status?: "completed" | "failed" | "stopped";
      error?: string;
    }
);
