// The diagnostics button and its panel.
import type { Diagnostic } from "swarmlens";
import { byId, create } from "./dom.js";
import { counted } from "./messages.js";

const WORST_FIRST = ["error", "warning", "info"] as const;

let shown: readonly Diagnostic[] = [];

export const placeOf = ({ source, line }: Diagnostic): string => (line > 0 ? `${source}, line ${line}` : source);

export const worstFirst = (diagnostics: readonly Diagnostic[]): Diagnostic[] =>
  WORST_FIRST.flatMap((severity) => diagnostics.filter((each) => each.severity === severity));

function fill(): void {
  const rows = worstFirst(shown).map((diagnostic) => {
    const { severity, message, code, count } = diagnostic;
    const label = create("strong", `${severity}: `);
    label.dataset["severity"] = severity;
    const facts = [placeOf(diagnostic), count > 1 ? counted(count, "time") : "", code];
    return create("li", label, message, create("small", facts.filter(Boolean).join(" · ")));
  });
  byId("diagnostics-list").replaceChildren(...rows);
}

export function showDiagnostics(diagnostics: readonly Diagnostic[]): void {
  if (diagnostics === shown) return;
  shown = diagnostics;
  const button = byId("show-diagnostics");
  button.hidden = diagnostics.length === 0;
  button.textContent = counted(diagnostics.length, "diagnostic");
  button.dataset["severity"] = worstFirst(diagnostics)[0]?.severity ?? "info";
  if (byId<HTMLDialogElement>("diagnostics").open) fill();
}

export function openDiagnostics(): void {
  fill();
  byId<HTMLDialogElement>("diagnostics").showModal();
}
