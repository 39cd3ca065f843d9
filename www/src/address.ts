// What is on show, kept in the URL's fragment so that it survives a reload, can be shared, and has a history.
import type { Entry } from "swarmlens";
import type { SwarmSelection } from "swarmlens/ui";

export const PAGES = ["agents", "search", "overview"] as const;
export type Page = (typeof PAGES)[number];

export interface Address extends SwarmSelection {
  readonly page: Page;
  /** What the search page looks for. */
  readonly words: string;
}

export function readAddress(): Address {
  const parameters = new URLSearchParams(location.hash.slice(1));
  return {
    sessionId: parameters.get("session"),
    id: parameters.get("select"),
    entry: (history.state as Entry | null) ?? undefined,
    page: PAGES.find((page) => page === parameters.get("page")) ?? "agents",
    words: parameters.get("find") ?? "",
  };
}

/** `replace` leaves no step for Back. */
export function writeAddress({ sessionId, id, entry, page, words }: Address, replace: boolean): void {
  const fields = { session: sessionId, select: id, page: page !== "agents" && page, find: page === "search" && words };
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(fields)) if (value) parameters.set(name, value);
  const url = new URL(location.href);
  url.hash = parameters.toString();
  try {
    history[replace || url.hash === location.hash ? "replaceState" : "pushState"](entry ?? null, "", url);
  } catch {
    // Browsers limit how often this may be done, which a held arrow key can exceed.
  }
}
