// Puts the core's questions to the host's `namer` and `validate`, and brings the answers back.
import type { Json, SwarmOptions, Verdict } from "./api.js";
import { messageOf } from "./errors.js";
import type { AgentResult, NameRequest, Outbox, ValidationRequest } from "./rows.js";
import { type Runtime, parse } from "./runtime.js";

/** How many names from history are asked for at a time. */
const BACKLOG_CONCURRENCY = 3;

export const valueOf = (result: AgentResult | null | undefined): Json =>
  result ? (result.structured ? (parseOr(result.text) ?? result.text) : result.text) : null;

/** The core lets through a few things that `JSON.parse` does not, such as a raw tab in a string. */
function parseOr(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

function rejectionIn(verdict: Verdict | undefined): string | undefined {
  if (verdict?.ok === true) return undefined;
  if (verdict?.ok === false) return verdict.error === undefined ? "The result was rejected." : messageOf(verdict.error);
  return "validate must return { ok: true } or { ok: false, error }.";
}

export class Requests {
  readonly #runtime: Runtime;
  readonly #options: SwarmOptions;
  readonly #backlog: (() => Promise<void>)[] = [];
  #liveInFlight = 0;
  #backlogInFlight = 0;

  constructor(runtime: Runtime, options: SwarmOptions) {
    this.#runtime = runtime;
    this.#options = options;
  }

  take({ nameRequests, validationRequests }: Outbox): void {
    for (const request of validationRequests) this.#validate(request);
    for (const request of nameRequests) {
      this.#liveInFlight += 1;
      void this.#name(request).then(() => {
        this.#liveInFlight -= 1;
        this.#pump();
      });
    }
  }

  async nameBacklog(limit: number): Promise<number> {
    const { core } = this.#runtime;
    const requests = this.#options.namer ? (parse<NameRequest[]>(core.name_backlog(limit)) ?? []) : [];
    const named = requests.map(
      (request) => new Promise<boolean>((resolve) => this.#backlog.push(() => this.#name(request).then(resolve))),
    );
    this.#pump();
    return (await Promise.all(named)).filter(Boolean).length;
  }

  /** History is named only while no live request is waiting for its answer. */
  #pump(): void {
    while (this.#liveInFlight === 0 && this.#backlogInFlight < BACKLOG_CONCURRENCY) {
      const next = this.#backlog.shift();
      if (!next) return;
      this.#backlogInFlight += 1;
      void next().then(() => {
        this.#backlogInFlight -= 1;
        this.#pump();
      });
    }
  }

  /** A listener can prune or dispose while a request is on its way. */
  #isGone(id: string): boolean {
    return this.#runtime.isOver || this.#runtime.core.agent_id(id) === undefined;
  }

  async #name(request: NameRequest): Promise<boolean> {
    const runtime = this.#runtime;
    try {
      if (this.#isGone(request.agent?.id ?? request.dispatch.sessionId)) return false;
      const name = await this.#options.namer?.(request);
      if (runtime.isOver || typeof name !== "string" || name.trim() === "") return false;
      const named = runtime.core.offer_name(request.dispatch.id, name, runtime.now());
      runtime.changed();
      return named;
    } catch (error) {
      runtime.reportError(error, "The option namer");
      return false;
    }
  }

  /** A verdict that is given at once is announced at once. */
  #validate({ ticket, agent, result }: ValidationRequest): void {
    if (this.#isGone(agent.id)) return;
    const runtime = this.#runtime;
    const answer = (rejection: string | undefined): void => {
      if (runtime.isOver) return;
      runtime.core.give_verdict(agent.id, ticket, rejection, runtime.now());
      runtime.changed();
    };
    let verdict: Verdict | Promise<Verdict> | undefined;
    try {
      verdict = this.#options.validate?.(agent, valueOf(result));
    } catch (error) {
      verdict = { ok: false, error: messageOf(error) };
    }
    if (typeof verdict === "object" && verdict !== null && "then" in verdict) {
      runtime.guard(() => Promise.resolve(verdict).then(rejectionIn, messageOf).then(answer));
    } else {
      answer(rejectionIn(verdict));
    }
  }
}
