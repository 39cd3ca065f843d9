// One agent of the sample: its transcript, and its own clock.
import type { Recorder } from "./recorder.js";

export const MODELS = { opus: "claude-opus-4-5", sonnet: "claude-sonnet-4-5", haiku: "claude-haiku-4-5" } as const;

export interface Place {
  recorder: Recorder;
  sessionId: string;
  cwd: string;
  /** The session's path, without an ending. */
  path: string;
}

export interface ToolCall {
  name: string;
  input: object;
  output: string;
  seconds: number;
  failed?: boolean;
}

type Block = { type: "text"; text: string } | { type: "tool_use"; id: string; name: string; input: object };

export class Actor {
  readonly place: Place;
  /** Undefined for the main agent. */
  readonly agentId: string | undefined;
  /** Its clock. Each thing that it does moves it on. */
  seconds: number;
  /** Its last answer, or the error that ended it. */
  outcome = { text: "", failed: false };

  readonly #source: string;
  readonly #model: string;
  #parentUuid: string | null = null;
  #contextTokens = 0;

  constructor(place: Place, source: string, model: string, seconds: number, agentId?: string) {
    this.place = place;
    this.#source = source;
    this.#model = model;
    this.seconds = seconds;
    this.agentId = agentId;
  }

  prompt(content: string, fields: object = {}): this {
    return this.#line({ type: "user", message: { role: "user", content }, ...fields });
  }

  /** Makes the calls one after another, the first with some words before it. */
  work(words: string, ...calls: ToolCall[]): this {
    for (const [index, { name, input, output, seconds, failed }] of calls.entries()) {
      const [id] = this.call(index === 0 ? words : "", [{ name, input }]);
      this.seconds += seconds;
      this.result(id!, output, { failed });
    }
    return this;
  }

  /** Starts calls in one message, and returns their ids. */
  call(words: string, calls: readonly { name: string; input: object }[]): string[] {
    const uses = calls.map((call) => ({
      type: "tool_use" as const,
      id: `toolu_01${this.place.recorder.hex(22)}`,
      ...call,
    }));
    this.#reply([...(words ? [{ type: "text" as const, text: words }] : []), ...uses], "tool_use");
    return uses.map(({ id }) => id);
  }

  result(id: string, content: string, { failed, details }: { failed?: boolean; details?: unknown } = {}): this {
    const message = { role: "user", content: [{ type: "tool_result", tool_use_id: id, content, is_error: failed }] };
    // Only a main transcript has the details of a successful call.
    return this.#line({ type: "user", message, toolUseResult: this.agentId ? undefined : details });
  }

  answer(text: string): this {
    this.outcome = { text, failed: false };
    return this.#reply([{ type: "text", text }], "end_turn");
  }

  fail(text: string): this {
    this.outcome = { text, failed: true };
    this.seconds += 4;
    const content = [{ type: "text", text }];
    const message = {
      id: this.place.recorder.uuid(),
      model: "<synthetic>",
      role: "assistant",
      stop_reason: "stop_sequence",
      content,
    };
    return this.#line({ type: "assistant", message, isApiErrorMessage: true, error: "server_error" });
  }

  /** A call that waits for the user first. Only hooks tell of that. */
  askPermission(words: string, waitSeconds: number, { name, input, output, seconds }: ToolCall): this {
    const [id] = this.call(words, [{ name, input }]);
    const { recorder, sessionId, cwd, path } = this.place;
    const hook = (event: string, fields: object): void => {
      const payload = {
        hook_event_name: event,
        session_id: sessionId,
        cwd,
        agent_id: this.agentId,
        tool_name: name,
        tool_input: input,
        ...fields,
      };
      recorder.write(this.seconds, `${path}/hooks.jsonl`, { received_at: recorder.timestamp(this.seconds), payload });
    };
    hook("PreToolUse", { tool_use_id: id });
    this.seconds += 0.1;
    hook("PermissionRequest", {});
    this.seconds += waitSeconds + seconds;
    hook("PostToolUse", { tool_use_id: id, tool_response: { stdout: output } });
    return this.result(id!, output);
  }

  #reply(blocks: readonly Block[], stopReason: string): this {
    const { recorder } = this.place;
    this.seconds += 0.8 + recorder.random(12) / 10;
    const written = (this.#contextTokens === 0 ? 11_000 : 500) + recorder.random(4000);
    const usage = {
      input_tokens: 3 + recorder.random(9),
      cache_creation_input_tokens: written,
      cache_read_input_tokens: this.#contextTokens,
      output_tokens: 120 + recorder.random(700),
    };
    this.#contextTokens += written;
    const message = {
      id: `msg_01${recorder.hex(22)}`,
      role: "assistant",
      model: this.#model,
      stop_reason: stopReason,
      usage,
    };
    for (const block of blocks) this.#line({ type: "assistant", message: { ...message, content: [block] } });
    return this;
  }

  #line(fields: object): this {
    const { recorder, sessionId, cwd } = this.place;
    const [agentId, parentUuid, uuid] = [this.agentId, this.#parentUuid, recorder.uuid()];
    this.#parentUuid = uuid;
    this.seconds += 0.01;
    const timestamp = recorder.timestamp(this.seconds);
    recorder.write(this.seconds, this.#source, {
      parentUuid,
      isSidechain: Boolean(agentId),
      agentId,
      ...fields,
      uuid,
      timestamp,
      cwd,
      sessionId,
    });
    return this;
  }
}
