// Keeps long reads from holding up the page.
import type { Intake } from "./intake.js";

/** Work between two yields. The model's listeners and a frame must fit beside it. */
const SLICE_MS = 8;
/** The most that is ingested in one call. */
const PIECE_LENGTH = 256 * 1024;

/** Waits for a new task. A timer would be clamped to a second in a hidden tab. */
function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.addEventListener("message", () => {
      port1.close();
      resolve();
    });
    port1.start();
    port2.postMessage(null);
  });
}

/** Gives a function to await between steps. It waits for the model, and yields once a slice of time is used. */
export function createPacer(model?: Pick<Intake, "ready">): () => Promise<void> {
  let sliceStart = performance.now();
  return async () => {
    const behind = model?.ready();
    if (behind) await behind;
    if (performance.now() - sliceStart < SLICE_MS) return;
    await nextTask();
    sliceStart = performance.now();
  };
}

/** Cuts text or bytes into pieces that are each quick to ingest. */
export function* piecesOf(whole: Uint8Array | string): Generator<Uint8Array | string> {
  for (let at = 0; at < whole.length; at += PIECE_LENGTH) {
    yield typeof whole === "string" ? whole.slice(at, at + PIECE_LENGTH) : whole.subarray(at, at + PIECE_LENGTH);
  }
}
