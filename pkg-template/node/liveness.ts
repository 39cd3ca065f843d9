// Whether the process that a state file names still runs.
import { readFileSync, readlinkSync } from "node:fs";
import { uptime } from "node:os";
import type { ClientProcess } from "./classify.js";
import { codeOf } from "./errors.js";

/** Allows for a clock that was set after the system started. */
const BOOT_MARGIN_MS = 60_000;
/** The place of `starttime` in /proc/PID/stat, counted from the state, which follows the command's name. */
const START_FIELD = 19;

function attempt(read: () => string): string | null {
  try {
    return read().trim();
  } catch {
    return null;
  }
}

/** On Linux a domain is `linux:<machine id>:pid:[<namespace>]`. A client that names none is taken to be local. */
function isLocal(domain: string | null): boolean {
  if (domain === null) return true;
  if (process.platform !== "linux") return domain.startsWith(process.platform);
  const machine = attempt(() => readFileSync("/etc/machine-id", "utf8"));
  const namespace = attempt(() => readlinkSync("/proc/self/ns/pid"));
  return domain.startsWith(machine ? `linux:${machine}:` : "linux:") && domain.endsWith(`:${namespace}`);
}

/** Only for a process that `judge` has found to be local. */
export function isRunning({ pid, start }: ClientProcess): boolean {
  try {
    // Signal 0 sends nothing.
    process.kill(pid, 0);
  } catch (error) {
    if (codeOf(error) !== "EPERM") return false;
  }
  const stat = process.platform === "linux" ? attempt(() => readFileSync(`/proc/${pid}/stat`, "latin1")) : null;
  if (stat === null) return true;
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  // A zombie has ended, and only waits for its parent to notice.
  return fields[0] !== "Z" && (start === null || start === fields[START_FIELD]);
}

/** Whether the process runs. Null when it is on another machine or in a container, where its id means another. */
export function judge(client: ClientProcess, writtenAt: number): boolean | null {
  if (!isLocal(client.domain)) return null;
  const comparesStart = process.platform === "linux" && client.start !== null;
  const isFromEarlierBoot = writtenAt < Date.now() - uptime() * 1000 - BOOT_MARGIN_MS;
  return (comparesStart || !isFromEarlierBoot) && isRunning(client);
}
