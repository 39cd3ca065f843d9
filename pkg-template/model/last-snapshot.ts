import type { SwarmError } from "./errors.js";
import type { Diagnostic, Snapshot } from "./rows.js";
import { deepFreeze } from "./store.js";

/** The snapshot of a model that has stopped: the same rows, and a diagnostic which says that they are not live. */
export function withFailure(snapshot: Snapshot, { code, message }: SwarmError): Snapshot {
  const diagnostic: Diagnostic = {
    code: code === "memory-limit" ? code : "crashed",
    severity: "error",
    message,
    count: 1,
    source: "",
    line: 0,
  };
  return deepFreeze({ ...snapshot, diagnostics: [diagnostic, ...snapshot.diagnostics] });
}
