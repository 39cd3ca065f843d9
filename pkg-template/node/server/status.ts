// What the server follows, and how that is going.
import { existsSync } from "node:fs";
import { minorPaths } from "../default-paths.js";
import type { ServerStatus } from "./protocol.js";
import type { ServerState } from "./routes.js";

/** Whether anything of the session that `--session` names has turned up. An input is not searched, so it may have. */
export async function findSession(state: ServerState): Promise<boolean> {
  const { inputs, received, files } = state;
  state.sessionFound ||= inputs.length > 0 || received.all.some(({ size }) => size > 0) || (await files.hasFiles());
  return state.sessionFound;
}

export async function statusOf(state: ServerState): Promise<ServerStatus> {
  const { stdin, sample, feed, inputs, session } = state;
  const minor = minorPaths(state.paths);
  const paths = state.paths
    .map((path) => ({ path, exists: existsSync(path) }))
    .filter(({ path, exists }) => exists || !minor.includes(path));
  if (sample) return { paths, stdin, sample };
  return {
    paths,
    stdin,
    sample,
    feed,
    prices: state.prices,
    inputs: inputs.map(({ status }) => status),
    session: session === undefined ? null : { id: session, found: await findSession(state) },
  };
}
