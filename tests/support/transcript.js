// Writes made-up Claude Code sessions, as the files that the client would leave.
import fs from "node:fs";
import path from "node:path";

/** @typedef {{ source: string, bytes: Uint8Array }} Source */
/** @typedef {{ input: number, output: number, cacheRead: number, cacheWrite: number }} Usage */

export const MODEL = "claude-haiku-4-5-20251001";
export const START = Date.UTC(2026, 2, 1, 14, 0, 0);
/** @type {Usage} */
export const USAGE = { input: 10, output: 200, cacheRead: 3000, cacheWrite: 400 };

/**
 * The `index`th of a series of hexadecimal ids that look random and never repeat.
 * @param {number} index
 * @param {number} length
 */
export function hexId(index, length) {
  let id = "";
  for (let state = index; id.length < length;) {
    state = Math.imul(state ^ (state >>> 15), 0x9e3779b1) + 0x7f4a7c15;
    id += (state >>> 0).toString(16).padStart(8, "0");
  }
  return id.slice(0, length);
}

/** @param {number} index */
export const uuid = (index) => hexId(index, 32).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");

let lastId = 0;

/** One agent's file. Times are milliseconds after `START`. */
export class Transcript {
  /** @type {string[]} */
  lines = [];
  /** @type {string | null} */
  #previous = null;

  /**
   * @param {string} sessionId
   * @param {string} [agentId]
   */
  constructor(sessionId, agentId) {
    this.sessionId = sessionId;
    this.agentId = agentId;
  }

  /**
   * @param {number} at
   * @param {object} fields
   */
  add(at, fields) {
    const { sessionId, agentId } = this;
    const parentUuid = this.#previous;
    this.#previous = uuid(++lastId);
    const place = { userType: "external", cwd: "/home/dev/shop", sessionId, version: "2.1.172", gitBranch: "main" };
    const stamp = { uuid: this.#previous, timestamp: new Date(START + at).toISOString() };
    this.lines.push(
      JSON.stringify({ parentUuid, isSidechain: Boolean(agentId), ...place, agentId, ...fields, ...stamp }),
    );
    return this;
  }

  /**
   * @param {number} at
   * @param {string} content
   */
  prompt(at, content) {
    return this.add(at, { type: "user", message: { role: "user", content } });
  }

  /**
   * One line for each block, all with the same usage.
   * @param {number} at
   * @param {{ type: string, [field: string]: unknown }[]} blocks
   * @param {{ usage?: Usage, model?: string }} [options]
   */
  reply(at, blocks, { usage = USAGE, model = MODEL } = {}) {
    const serial = hexId(++lastId, 22);
    const ending = {
      stop_reason: blocks.some(({ type }) => type === "tool_use") ? "tool_use" : "end_turn",
      stop_sequence: null,
      usage: {
        input_tokens: usage.input,
        cache_creation_input_tokens: usage.cacheWrite,
        cache_read_input_tokens: usage.cacheRead,
        cache_creation: { ephemeral_5m_input_tokens: usage.cacheWrite, ephemeral_1h_input_tokens: 0 },
        output_tokens: usage.output,
        service_tier: "standard",
      },
    };
    for (const block of blocks) {
      const message = { model, id: `msg_01${serial}`, type: "message", role: "assistant", content: [block], ...ending };
      this.add(at, { message, requestId: `req_01${serial}`, type: "assistant" });
    }
    return this;
  }

  /**
   * The last reply of a turn.
   * @param {number} at
   * @param {string} text
   */
  answer(at, text) {
    return this.reply(at, [{ type: "text", text }]);
  }

  /**
   * The API error that ends an agent.
   * @param {number} at
   * @param {string} text
   */
  fail(at, text) {
    const content = [{ type: "text", text }];
    const message = {
      id: uuid(++lastId),
      model: "<synthetic>",
      role: "assistant",
      stop_reason: "stop_sequence",
      content,
    };
    return this.add(at, { type: "assistant", message, isApiErrorMessage: true, error: "server_error" });
  }

  /**
   * @param {number} at
   * @param {string} id
   * @param {string} content
   * @param {{ isError?: boolean, details?: unknown }} [options]
   */
  result(at, id, content, { isError, details } = {}) {
    const block = { tool_use_id: id, type: "tool_result", content, is_error: isError };
    return this.add(at, { type: "user", message: { role: "user", content: [block] }, toolUseResult: details });
  }
}

/**
 * @param {string} id
 * @param {string} name
 * @param {object} input
 */
export const toolUse = (id, name, input) => ({ type: "tool_use", id, name, input });

/** The files of one session. */
export class SessionFiles {
  /** @type {Map<string, { lines: string[] }>} By their path after the session's id. */
  #files = new Map();

  /** @param {string} id */
  constructor(id) {
    this.id = id;
    this.main = new Transcript(id);
    this.#files.set(".jsonl", this.main);
  }

  /**
   * @param {string} file
   * @param {object} record
   */
  #append(file, record) {
    const { lines } = this.#files.get(file) ?? { lines: [] };
    lines.push(JSON.stringify(record));
    this.#files.set(file, { lines });
  }

  /**
   * @param {string} agentId
   * @param {object} sidecar
   * @param {string} folder
   */
  subagent(agentId, sidecar, folder = "/subagents") {
    const transcript = new Transcript(this.id, agentId);
    this.#append(`${folder}/agent-${agentId}.meta.json`, sidecar);
    this.#files.set(`${folder}/agent-${agentId}.jsonl`, transcript);
    return transcript;
  }

  /**
   * Has the main agent launch a workflow, and gives the function that adds a member which the journal calls done.
   * @param {number} at
   * @param {string} callId
   * @param {string} name
   */
  workflow(at, callId, name) {
    const runId = `wf_${hexId(++lastId, 8)}-001`;
    const folder = `/subagents/workflows/${runId}`;
    const details = { status: "async_launched", taskId: `w${hexId(++lastId, 8)}`, runId, workflowName: name };
    this.main.reply(at, [toolUse(callId, "Workflow", { name })]).result(at + 10, callId, "Launched", { details });
    return (/** @type {string} */ agentId, /** @type {string} */ label, /** @type {string} */ phase) => {
      const key = `v2:${agentId}`;
      this.#append(`${folder}/journal.jsonl`, { type: "started", key, agentId, label, phase });
      this.#append(`${folder}/journal.jsonl`, { type: "result", key, agentId, result: "Done." });
      return this.subagent(
        agentId,
        { agentType: "workflow-subagent", description: label, workflowPhase: phase },
        folder,
      );
    };
  }

  /** @returns {Source[]} */
  sources() {
    return [...this.#files].map(([ending, { lines }]) => ({
      source: `projects/-home-dev-shop/${this.id}${ending}`,
      bytes: Buffer.from(`${lines.join("\n")}\n`),
    }));
  }
}

/**
 * @param {string} folder
 * @param {Source[]} sources
 */
export function writeSources(folder, sources) {
  for (const { source, bytes } of sources) {
    const file = path.join(folder, source);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, bytes);
  }
}
