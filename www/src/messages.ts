// What the page says about where its data comes from.
import { byId, create } from "./dom.js";

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

export const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;

export type Tone = "good" | "warning" | "error";

/** The line in the header. */
export function showSource(title: string, detail: string, tone?: Tone): void {
  const source = byId("source");
  source.replaceChildren(create("strong", title), ` ${detail}`);
  source.title = detail;
  if (tone) source.dataset["tone"] = tone;
  else delete source.dataset["tone"];
}

/** A strip above the view, until it is dismissed. Null removes it. */
export function showNotice(text: string | null): void {
  byId("notice").hidden = text === null;
  byId("notice-text").textContent = text;
}

/** What stands in for the view while there is no session. */
export function setBlank(title: string, text: string, lines: readonly string[] = []): void {
  byId("blank-title").textContent = title;
  byId("blank-text").textContent = text;
  byId("blank-list").replaceChildren(...lines.map((line) => create("li", line)));
}
