// The selection, kept in the URL's fragment so that it survives a reload and can be shared.
import type { SwarmSelection } from "swarmlens/ui";

export function readAddress(): SwarmSelection {
  const parameters = new URLSearchParams(location.hash.slice(1));
  return { sessionId: parameters.get("session"), id: parameters.get("select") };
}

export function writeAddress({ sessionId, id }: SwarmSelection): void {
  const url = new URL(location.href);
  const parameters = new URLSearchParams();
  if (sessionId !== null) parameters.set("session", sessionId);
  if (id !== null) parameters.set("select", id);
  url.hash = parameters.toString();
  try {
    history.replaceState(null, "", url);
  } catch {
    // Browsers limit how often this may be done, which a held arrow key can exceed.
  }
}
