// Makes the compiled wasm as small as it can be once gzipped.
import fs from "node:fs";

/** Rust's ways into a panic. Each call of one passes its own source location, which compresses badly. */
const PANICS =
  /^core\S*::panicking::|::(slice_index_fail|slice_error_fail|len_mismatch_fail|(unwrap|expect|assert)_failed|handle_error|capacity_overflow|handle_alloc_error)\b/;
/** What only the messages of panics need. */
const MESSAGES = /^std\S*::panicking::panic_|^console_error_panic_hook::hook|as core\S*::fmt::Debug>::fmt/;

/**
 * Zeroes the `(file, length, line, column)` records that only panics read, and the file names that they point to,
 * which would also tell where the wasm was built.
 * @param {Buffer} data A data segment.
 * @param {number} address Where it is loaded.
 */
function eraseLocations(data, address) {
  /** @type {[number, number][]} */
  const found = [];
  for (let at = -address & 3; at + 16 <= data.length; at += 4) {
    const start = data.readUInt32LE(at) - address;
    const end = start + data.readUInt32LE(at + 4);
    const isFileName =
      start >= 0 &&
      end < data.length &&
      end - start < 300 &&
      /^[ -~]+\.rs\0$/.test(data.toString("latin1", start, end + 1));
    if (isFileName) found.push([at, at + 16], [start, end]);
  }
  for (const [start, end] of found) data.fill(0, start, end);
}

/**
 * A panic then traps with no message. No input should cause one, and a `--dev` build keeps the messages.
 * @param {string} file
 */
export async function shrinkWasm(file) {
  const { default: binaryen } = await import("binaryen");
  const {
    SIMD128,
    BulkMemory,
    BulkMemoryOpt,
    SignExt,
    NontrappingFPToInt,
    ReferenceTypes,
    Multivalue,
    MutableGlobals,
  } = binaryen.Features;
  // Only what rustc itself emits, so that optimising does not raise the oldest browser that works.
  const features = SIMD128 | BulkMemory | BulkMemoryOpt | SignExt | NontrappingFPToInt | ReferenceTypes | Multivalue;
  const bytes = fs.readFileSync(file);
  const compiled = binaryen.readBinary(bytes);
  // @ts-expect-error: binaryen's declarations lack it.
  const constants = compiled.getDataSegmentInfo(compiled.getDataSegmentByIndex(0));
  const start = bytes.indexOf(Buffer.from(constants.data));
  eraseLocations(bytes.subarray(start, start + constants.data.byteLength), constants.offset);

  const module = binaryen.readBinary(bytes);
  module.setFeatures(features | MutableGlobals);
  for (let index = 0; index < module.getNumFunctions(); index++) {
    const func = module.getFunctionByIndex(index);
    const { name, body } = binaryen.getFunctionInfo(func);
    const isForPanics = PANICS.test(name) || MESSAGES.test(name.replaceAll("\\20", " "));
    // @ts-expect-error: binaryen's declarations lack it.
    if (body && isForPanics) binaryen.Function.setBody(func, module.unreachable());
  }
  binaryen.setOptimizeLevel(2);
  binaryen.setShrinkLevel(2);
  binaryen.setZeroFilledMemory(true);
  binaryen.setLowMemoryUnused(true);
  // Inlining every function that has one caller makes the file smaller but its gzip larger, as does ordering by use.
  binaryen.setOneCallerInlineMaxSize(20);
  module.optimize();
  module.runPasses(["reorder-functions-by-name", "strip-debug", "strip-producers"]);
  if (!module.validate()) throw new Error("binaryen made an invalid module.");
  fs.writeFileSync(file, module.emitBinary());
}
