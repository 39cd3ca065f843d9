// The count of agents that need a person, and desktop notifications about them.
import type { Agent } from "swarmlens";
import { isAsking, isNeedy, needOf } from "../../pkg-template/text/attention.js";
import { byId } from "./dom.js";
import { showNotice } from "./messages.js";
import type { Scene, Stage } from "./stage.js";
import { recall, remember } from "./storage.js";

const toggle = byId<HTMLInputElement>("notify");

let counted: readonly Agent[] | undefined;
let count = 0;

/** Returns the count. */
export function showNeedyCount(agents: readonly Agent[]): number {
  if (agents === counted) return count;
  const needy = agents.filter(isNeedy);
  [counted, count] = [agents, needy.length];
  byId("inbox").style.setProperty("--rows", String(count));
  const button = byId("show-inbox");
  button.dataset["need"] = needy.some(isAsking) ? "asks" : count > 0 ? "some" : "none";
  if (byId("needy-count").textContent !== String(count)) byId("needy-count").textContent = String(count);
  byId("needy-verb").textContent = count === 1 ? "needs you" : "need you";
  return count;
}

export function setUpInbox(): void {
  byId("inbox").addEventListener("swarm-select", () => byId("inbox-panel").hidePopover());
  const isOffered = "Notification" in window;
  toggle.closest("label")?.toggleAttribute("hidden", !isOffered);
  toggle.checked = isOffered && Notification.permission === "granted" && recall("notify") === true;
  toggle.addEventListener("change", async () => {
    if (toggle.checked && (await Notification.requestPermission()) !== "granted") {
      toggle.checked = false;
      showNotice("The browser does not allow notifications from this page. Allow them in its site settings.");
    }
    remember("notify", toggle.checked);
  });
}

/** Notifies of each live need, if that is switched on, and takes the notification back when the need is over. */
export function notifyOfNeeds(stage: Stage, { swarm, signal }: Scene): void {
  const shown = new Map<string, Notification>();
  swarm.on("agent:status", ({ agent }) => {
    const { id, sessionId, name } = agent;
    shown.get(id)?.close();
    shown.delete(id);
    if (!toggle.checked || !isNeedy(agent)) return;
    const session = swarm.getSnapshot().sessions.find((each) => each.id === sessionId);
    const body = agent.kind === "main" || !session ? name : `${name} · ${session.name}`;
    // With the tag, two open pages show one notification between them.
    const notification = new Notification(needOf(agent), { body, tag: id });
    notification.addEventListener("click", () => {
      window.focus();
      stage.select({ sessionId, id });
      notification.close();
    });
    shown.set(id, notification);
  });
  signal.addEventListener("abort", () => shown.forEach((notification) => notification.close()));
}
