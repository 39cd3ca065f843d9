import { spawn } from "node:child_process";

function opener(): string[] {
  if (process.env.BROWSER) return [process.env.BROWSER];
  if (process.platform === "darwin") return ["open"];
  if (process.platform === "win32") return ["rundll32", "url.dll,FileProtocolHandler"];
  return [process.env.WSL_DISTRO_NAME ? "wslview" : "xdg-open"];
}

/** The browser outlives the command. */
export function openBrowser(url: string, onFailure: () => void): void {
  const [program = "", ...args] = opener();
  spawn(program, [...args, url], { stdio: "ignore", detached: true })
    .on("error", onFailure)
    .on("exit", (code) => code && onFailure())
    .unref();
}
