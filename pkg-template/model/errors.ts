/** The codes of the errors that swarmlens throws. More may be added. */
export type ErrorCode =
  | "disposed"
  | "invalid-argument"
  | "invalid-option"
  | "unknown-format"
  | "not-initialized"
  | "wasm-unavailable"
  | "memory-limit"
  | "load-failed"
  | "crashed"
  | "save-damaged"
  | "save-too-new"
  | "worker-unavailable"
  | "worker-died";

/** Misuse, a limit or a crash. The message says what to do about it. */
export class SwarmError extends Error {
  override readonly name = "SwarmError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const disposedError = (): SwarmError =>
  new SwarmError("disposed", "This swarm was disposed. Make another with createSwarm().");
