// Holds the model on show, and keeps the elements and the URL in step with it.
import type { Price, Session, SwarmOptions } from "swarmlens";
import { withPrices } from "swarmlens/prices";
import type {
  SwarmInbox,
  SwarmOverview,
  SwarmSearch,
  SwarmSelection,
  SwarmSessions,
  SwarmView,
  UnreadSession,
} from "swarmlens/ui";
import { type WorkerSwarm, createWorkerSwarm } from "swarmlens/worker";
import { type Address, PAGES, readAddress, writeAddress } from "./address.js";
import { showDiagnostics } from "./diagnostics.js";
import { byId } from "./dom.js";
import { showNeedyCount } from "./inbox.js";
import { messageOf, showNotice } from "./messages.js";

/** Gives the prices that come before the built-in ones. A server's are known only once it has answered. */
type OwnPrices = () => Record<string, Price>;
type SceneOptions = SwarmOptions & { prices?: OwnPrices };

/** A new model, and the signal that aborts when another takes its place. */
export interface Scene {
  swarm: WorkerSwarm;
  signal: AbortSignal;
}

const lastActive = (session: Session): number => session.lastEventAt ?? -Infinity;

/** Fires `select` when the user or the URL selects. */
export class Stage extends EventTarget {
  readonly #view = byId<SwarmView>("view");
  readonly #sessions = byId<SwarmSessions>("sessions");
  readonly #search = byId<SwarmSearch>("search");
  readonly #overview = byId<SwarmOverview>("overview");
  #address = readAddress();
  /** An address that came from outside, until a model has its session or the user gives it up. */
  #link: Address | null = this.#address;
  /** The session that the user is at work in, which a busier one no longer replaces. */
  #pinned: string | null = null;
  prices: OwnPrices = () => ({});
  /** What to call the source, once it has given all the sessions that it has. */
  #settledSource: string | null = null;
  #swarm: WorkerSwarm | null = null;
  #current: AbortController | null = null;
  #lastBegun: Promise<unknown> = Promise.resolve();

  constructor() {
    super();
    // A held arrow key is one step of the history.
    let isKeyHeld = false;
    addEventListener("keydown", ({ repeat }) => (isKeyHeld = repeat), { capture: true });
    for (const type of ["keyup", "pointerdown"]) addEventListener(type, () => (isKeyHeld = false), { capture: true });
    addEventListener("swarm-select", ({ detail, target }) => {
      // What is chosen elsewhere may not have been there yet at the moment that the view shows.
      if (target !== this.#view) this.#view.time = null;
      this.select(detail, isKeyHeld);
    });
    for (const type of ["pointerdown", "keydown", "wheel"]) {
      this.#view.addEventListener(type, () => this.#pin(), { passive: true, capture: true });
    }
    this.#search.addEventListener("change", () => this.go({ words: this.#search.words }));
    addEventListener("popstate", () => {
      const address = readAddress();
      if (address.sessionId !== null && !this.#sessionOf(address)) this.#link = address;
      this.#show(address);
    });
    byId("close-link").addEventListener("click", () => {
      this.#link = null;
      this.#refresh();
    });
    this.#search.words = this.#address.words;
  }

  get swarm(): WorkerSwarm | null {
    return this.#swarm;
  }

  get sessionId(): string | null {
    return this.#view.session;
  }

  /** The session that was asked for, which the model may not have yet. */
  get chosenSessionId(): string | null {
    return this.#address.sessionId;
  }

  /** The sessions that the source has and the model lacks. */
  get unread(): readonly UnreadSession[] {
    return this.#sessions.unread;
  }
  set unread(unread: readonly UnreadSession[]) {
    this.#sessions.unread = this.#search.unread = this.#overview.unread = unread;
    this.#refresh();
  }

  /** Replaces the model with a new one. `prepare` may fill it before it is shown. */
  begin(options: SceneOptions = {}, prepare?: (swarm: WorkerSwarm) => unknown): Promise<Scene> {
    // In turn, so that the last one asked for is the one that stays.
    const scene = this.#lastBegun.then(() => this.#begin(options, prepare));
    this.#lastBegun = scene.catch(() => undefined);
    return scene;
  }

  async #begin(
    { prices = () => ({}), ...options }: SceneOptions,
    prepare?: (swarm: WorkerSwarm) => unknown,
  ): Promise<Scene> {
    const { now = () => Date.now() } = options;
    const onError = (error: unknown): void => showNotice(messageOf(error));
    const pricing = (model: string): Price | null => withPrices(prices())(model);
    const swarm = await createWorkerSwarm({ pricing, onError, ...options, now });
    await prepare?.(swarm);
    this.#current?.abort();
    void this.#swarm?.dispose();
    this.#current = new AbortController();
    this.#swarm = swarm;
    this.prices = prices;
    this.#pinned = this.#settledSource = null;
    const elements = [this.#view, this.#sessions, this.#search, this.#overview, byId<SwarmInbox>("inbox")];
    for (const element of elements) Object.assign(element, { swarm, now });
    this.#view.filter = {};
    this.#view.time = null;
    this.#sessions.words = "";
    swarm.subscribe(() => this.#refresh());
    showNotice(null);
    this.unread = [];
    return { swarm, signal: this.#current.signal };
  }

  /** Tells that every session of the source is in the model or among the unread. Null takes that back. */
  settle(source: string | null): void {
    this.#settledSource = source;
    this.#refresh();
  }

  select({ sessionId, id, entry }: SwarmSelection, replace = false): void {
    // A copy, so that the view goes to a hit that is chosen twice.
    this.go({ sessionId, id, entry: entry && { ...entry }, page: "agents" }, replace);
  }

  go(change: Partial<Address>, replace = false): void {
    const address = { ...this.#address, words: this.#search.words, ...change };
    this.#pin();
    writeAddress(address, replace);
    this.#show(address);
  }

  #pin(): void {
    if (!this.#sessionOf(this.#address)) this.#pinned = this.#view.session;
  }

  #show(address: Address): void {
    this.#address = address;
    if (address.page === "search") this.#search.words = address.words;
    this.#refresh();
    this.dispatchEvent(new Event("select"));
  }

  #sessionOf({ sessionId, id }: SwarmSelection): Session | undefined {
    const snapshot = this.#swarm?.getSnapshot();
    const wanted = sessionId ?? (id && snapshot?.agents.find((agent) => agent.id === id)?.sessionId);
    return snapshot?.sessions.find((session) => session.id === wanted);
  }

  /** Goes to the link as soon as the model has its session, and until then says what it needs. */
  #followLink(): void {
    const link = this.#link;
    if (link && (link.sessionId ?? link.id) === null) this.#link = null;
    else if (link && this.#sessionOf(link)) {
      [this.#link, this.#address] = [null, link];
      writeAddress(link, true);
    }
    const isComing = this.#settledSource === null || this.unread.some(({ id }) => id === link?.sessionId);
    const text = `This link needs its files: its session is not in ${this.#settledSource}. Open them, and it will be shown.`;
    byId("link").hidden = this.#link === null || isComing;
    if (byId("link-text").textContent !== text) byId("link-text").textContent = text;
  }

  #refresh(): void {
    if (!this.#swarm) return;
    this.#followLink();
    const { sessions, agents, diagnostics } = this.#swarm.getSnapshot();
    const { id, entry, page } = this.#address;
    const chosen = this.#sessionOf(this.#address);
    const session = chosen ?? sessions.find((each) => each.id === this.#pinned) ?? this.#busiest(sessions);
    this.#view.session = this.#sessions.session = session?.id ?? null;
    this.#view.selected = chosen ? id : null;
    this.#view.entry = (chosen && entry) || null;

    const isEmpty = !session && this.unread.length === 0;
    const shown = isEmpty || page === "agents" ? (session ? "view" : "blank") : page;
    for (const pane of byId("workspace").children)
      pane.toggleAttribute("hidden", pane.id === "sidebar" ? isEmpty : pane.id !== shown);
    for (const each of PAGES) byId(`show-${each}`).ariaPressed = String(each === page);
    byId("pages").hidden = isEmpty;
    byId("export-button").toggleAttribute("disabled", !session);
    const needy = showNeedyCount(agents);
    const title = `${needy > 0 ? `(${needy}) ` : ""}${session ? `${session.name} · ` : ""}swarmlens`;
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
