import { ScriptError } from "./programs.mjs";

/**
 * Runs every step, so that one failure does not hide the next, and then fails if any did.
 * @param {Record<string, () => unknown>} steps By title.
 */
export async function runSteps(steps) {
  const failures = [];
  for (const [title, step] of Object.entries(steps)) {
    console.log(`\n== ${title}`);
    try {
      await step();
    } catch (error) {
      if (!(error instanceof ScriptError)) throw error;
      failures.push(`FAILED ${title}: ${error.message}`);
    }
  }
  if (failures.length > 0) throw new ScriptError(failures.join("\n"));
}
