import { DEFAULT_PORT, HIGHEST_PORT } from "../node/server/address.js";
import { UsageError, wholeNumber } from "./usage.js";

/** Reads `--port` for settings that point another program at the viewer. */
export function fixedPort(given: string | undefined): number {
  const port = given === undefined ? DEFAULT_PORT : wholeNumber("port", given, HIGHEST_PORT);
  if (port === 0) throw new UsageError("These settings need a fixed port, not 0.");
  return port;
}
