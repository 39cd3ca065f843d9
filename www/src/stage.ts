// Holds the model on show, and keeps the elements and the URL in step with it.
import { type Session, type Swarm, type SwarmOptions, createSwarm } from "swarmlens";
import { estimatePrice } from "swarmlens/prices";
import type { SwarmSelection, SwarmSessions, SwarmView } from "swarmlens/ui";
import { readAddress, writeAddress } from "./address.js";
import { showDiagnostics } from "./diagnostics.js";
import { byId } from "./dom.js";
import { showNotice } from "./messages.js";

/** A new model, and the signal that aborts when another takes its place. */
export interface Scene {
  swarm: Swarm;
  signal: AbortSignal;
}

const lastActive = (session: Session): number => session.lastEventAt ?? -Infinity;

/** Fires `select` when the user or the URL selects. */
export class Stage extends EventTarget {
  readonly #view = byId<SwarmView>("view");
  readonly #sessions = byId<SwarmSessions>("sessions");
  #selection = readAddress();
  #current: AbortController | null = null;

  constructor() {
    super();
    const workspace = byId("workspace");
    workspace.addEventListener("swarm-select", ({ detail }) => this.select(detail));
    // Once the user is at work in a session, a busier one no longer takes its place.
    for (const type of ["pointerdown", "keydown", "wheel"]) {
      const pin = () => (this.#selection = { sessionId: this.#view.session, id: this.#view.selected });
      this.#view.addEventListener(type, pin, { passive: true, capture: true });
    }
    addEventListener("hashchange", () => this.select(readAddress()));
  }

  get swarm(): Swarm | null {
    return this.#view.swarm;
  }

  get sessionId(): string | null {
    return this.#view.session;
  }

  /** The session that was asked for, which the model may not have yet. */
  get chosenSessionId(): string | null {
    return this.#selection.sessionId;
  }

  /** Replaces the model with an empty one. */
  async begin(options: SwarmOptions = {}): Promise<Scene> {
    const swarm = await createSwarm({ pricing: estimatePrice, ...options });
    this.#current?.abort();
    this.swarm?.dispose();
    this.#current = new AbortController();
    this.#view.swarm = this.#sessions.swarm = swarm;
    this.#view.filter = {};
    swarm.subscribe(() => this.#refresh());
    showNotice(null);
    this.#refresh();
    return { swarm, signal: this.#current.signal };
  }

  select(selection: SwarmSelection): void {
    this.#selection = selection;
    writeAddress(selection);
    this.#refresh();
    this.dispatchEvent(new Event("select"));
  }

  #refresh(): void {
    const { swarm } = this;
    if (!swarm) return;
    const { sessions, diagnostics } = swarm.getSnapshot();
    const { sessionId, id } = this.#selection;
    const wanted = sessionId ?? swarm.agent(id ?? "")?.sessionId;
    const session = sessions.find((each) => each.id === wanted) ?? this.#busiest(sessions);
    this.#view.session = this.#sessions.session = session?.id ?? null;
    this.#view.selected = session?.id === wanted ? id : null;
    byId("workspace").toggleAttribute("hidden", !session);
    byId("blank").toggleAttribute("hidden", Boolean(session));
    byId("export-button").toggleAttribute("disabled", !session);
    const title = session ? `${session.name} · swarmlens` : "swarmlens";
    if (document.title !== title) document.title = title;
    showDiagnostics(diagnostics);
  }

  /** The session that was active last, unless the one on show is still at work. */
  #busiest(sessions: readonly Session[]): Session | undefined {
    const shown = sessions.find(({ id }) => id === this.#view.session);
    if (shown?.status === "running" || shown?.status === "waiting") return shown;
    return sessions.reduce<Session | undefined>(
      (best, each) => (best && lastActive(best) >= lastActive(each) ? best : each),
      undefined,
    );
  }
}
