// Zstandard, with which Codex compresses old rollouts. Node 20 has no decoder of its own.

/** Compressed bytes for each step, which bounds what one step can expand to. */
const STEP_BYTES = 2048;

export async function* decompress(input: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const { Decompress } = await import("fzstd");
  const blocks: Uint8Array[] = [];
  const decoder = new Decompress((block) => {
    if (block.length > 0) blocks.push(block);
  });
  const push = (bytes: Uint8Array, last: boolean): Uint8Array[] => {
    try {
      decoder.push(bytes, last);
    } catch (error) {
      throw new Error("it is not a whole Zstandard file", { cause: error });
    }
    return blocks.splice(0);
  };
  for await (const bytes of input) {
    // The decoder keeps what it is given, and the reader may reuse its buffer.
    for (let at = 0; at < bytes.length; at += STEP_BYTES) {
      yield* push(new Uint8Array(bytes.subarray(at, at + STEP_BYTES)), false);
    }
  }
  yield* push(new Uint8Array(0), true);
}
