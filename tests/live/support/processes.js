// Real processes that stand for a running Claude Code.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { put } from "./files.js";

function identityOf(pid) {
  if (process.platform !== "linux") return {};
  const machine = fs.existsSync("/etc/machine-id") ? fs.readFileSync("/etc/machine-id", "utf8").trim() : "";
  return {
    procStart: fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ")[19],
    pidDomain: `linux:${machine}:${fs.readlinkSync("/proc/self/ns/pid")}`,
  };
}

/** `say` writes its state file in `folder`, which stands for `~/.claude`. */
export function startClient(t, folder, sessionId) {
  const child = spawn(process.execPath, ["-e", "process.stdin.resume()"]);
  const exited = once(child, "exit");
  const { pid } = child;
  const own = { pid, sessionId, cwd: "/home/dev/shop", startedAt: Date.now(), ...identityOf(pid) };
  const say = (state) => {
    const now = Date.now();
    return put(
      folder,
      `sessions/${pid}.json`,
      JSON.stringify({ ...own, updatedAt: now, statusUpdatedAt: now, ...state }),
    );
  };
  const kill = () => {
    child.kill("SIGKILL");
    return exited;
  };
  t.after(kill);
  return { say, kill };
}
