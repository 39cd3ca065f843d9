// Runs the built command in a home of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { tempFolder } from "./files.js";
import { Observed } from "./waiting.js";

const MAIN = fileURLToPath(new URL("../../../pkg/cli/main.js", import.meta.url));

/** @typedef {{ after: (cleanUp: () => unknown) => void }} Scope */
/** @typedef {{ home?: string, env?: Record<string, string>, mostFileBlocks?: number }} CommandOptions */

export class Command extends Observed {
  stdout = "";
  stderr = "";
  #child;

  /**
   * @param {Scope} t
   * @param {string[]} args
   * @param {CommandOptions} [options]
   */
  constructor(t, args, { home = tempFolder(t), env, mostFileBlocks } = {}) {
    super();
    this.home = home;
    const own = {
      HOME: home,
      USERPROFILE: home,
      LOCALAPPDATA: "",
      XDG_STATE_HOME: "",
      CLAUDE_CONFIG_DIR: "",
      CODEX_HOME: "",
      GEMINI_CLI_HOME: "",
      COPILOT_HOME: "",
    };
    // A limit on the size of files stands for a full disk.
    const limit = mostFileBlocks === undefined ? [] : ["sh", "-c", `ulimit -f ${mostFileBlocks} && exec "$@"`, "sh"];
    const [program = "", ...rest] = [...limit, process.execPath, MAIN, ...args];
    this.#child = spawn(program, rest, { env: { ...process.env, ...own, ...env } });
    for (const name of /** @type {const} */ (["stdout", "stderr"])) {
      this.#child[name].setEncoding("utf8").on("data", (text) => {
        this[name] += text;
        this.changed();
      });
    }
    this.exitCode = once(this.#child, "close").then(([code]) => code);
    t.after(() => this.stop("SIGKILL"));
  }

  get process() {
    return this.#child;
  }

  /** @param {NodeJS.Signals} signal */
  stop(signal = "SIGINT") {
    this.#child.kill(signal);
    return this.exitCode;
  }
}

/**
 * Runs the command to its end.
 * @param {Scope} t
 * @param {string[]} args
 * @param {CommandOptions & { input?: string }} [options]
 */
export async function runCommand(t, args, options = {}) {
  const command = new Command(t, args, options);
  command.process.stdin.end(options.input);
  const code = await command.exitCode;
  return { code, stdout: command.stdout, stderr: command.stderr };
}

/**
 * Starts the viewer's server on a free port, unless the arguments name one.
 * @param {Scope} t
 * @param {string[]} args
 * @param {CommandOptions} [options]
 */
export async function serve(t, args, options) {
  const command = new Command(t, ["--no-open", "--port", "0", ...args], options);
  const url = new URL(await command.when(() => /^(.*)\n/.exec(command.stdout)?.[1]));
  /** The URL that `swarmlens hooks` gives for this server. */
  const hookUrl = async () => {
    const { stdout } = await runCommand(t, ["hooks", "--port", url.port], { home: command.home });
    return new URL(JSON.parse(stdout).hooks.SubagentStart[0].hooks[0].url);
  };
  return { command, url, token: url.searchParams.get("token") ?? "", hookUrl };
}
