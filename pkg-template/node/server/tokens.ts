// The tokens that guard the server. They derive from one secret, so that they outlast a restart.
import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import fs from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { codeOf, isMissing, reasonOf } from "../errors.js";

export interface Tokens {
  /** Reads transcripts. */
  viewer: string;
  /** Only sends hooks and traces. It goes into a settings file, which people share more freely. */
  hooks: string;
}

export const randomToken = (): string => randomBytes(32).toString("hex");

/** Where the command keeps what outlasts a run. */
export function stateFolder(): string {
  const { XDG_STATE_HOME, LOCALAPPDATA } = process.env;
  const state =
    XDG_STATE_HOME || (process.platform === "win32" && LOCALAPPDATA) || path.join(homedir(), ".local", "state");
  return path.resolve(state, "swarmlens");
}

/** The file appears whole or not at all, and of two commands that start together the first wins. */
function createSecret(file: string): void {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${randomToken()}`;
  fs.writeFileSync(draft, `${randomToken()}\n`, { mode: 0o600, flag: "wx" });
  try {
    fs.linkSync(draft, file);
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  } finally {
    fs.unlinkSync(draft);
  }
}

function readSecret(file: string): string {
  try {
    const secret = fs.readFileSync(file, "utf8").trim();
    if (process.platform !== "win32" && (fs.statSync(file).mode & 0o077) !== 0) {
      throw new Error("other users can read it. Delete it to get a new one");
    }
    if (!/^[\da-f]{64}$/.test(secret)) throw new Error("it is damaged. Delete it to get a new one");
    return secret;
  } catch (error) {
    if (!isMissing(error) || fs.lstatSync(file, { throwIfNoEntry: false })) throw error;
    createSecret(file);
    return readSecret(file);
  }
}

export function tokensFrom(secret: string): Tokens {
  const derive = (use: string): string => createHmac("sha256", secret).update(use).digest("hex").slice(0, 32);
  return { viewer: derive("viewer"), hooks: derive("hooks") };
}

/** Makes the secret the first time. */
export function storedTokens(): Tokens {
  const file = path.join(stateFolder(), "secret");
  try {
    return tokensFrom(readSecret(file));
  } catch (error) {
    throw new Error(`Cannot use ${file}: ${reasonOf(error)}.`, { cause: error });
  }
}

export function isToken(given: string | null, token: string): boolean {
  const [a, b] = [Buffer.from(given ?? ""), Buffer.from(token)];
  return a.length === b.length && timingSafeEqual(a, b);
}
