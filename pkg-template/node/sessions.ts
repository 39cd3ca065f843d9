// Which session a file belongs to.
import path from "node:path";
import { type Owner, ownerIn } from "./classify.js";
import { searchHead, withOpen } from "./reading.js";
import type { WatchedFile } from "./root.js";

/** How far a file is searched for the record that names its session. */
const LONGEST_HEAD = 1024 * 1024;
/** Ends a chain of parents that runs in a circle. */
const DEEPEST = 64;

export const noSuchSession = (id: string): string =>
  `No file belongs to the session ${id}. Check its id, or wait for it to begin.`;

/** The transcript of a sidecar, or the sidecar of a transcript. */
export function partnerOf(file: WatchedFile): WatchedFile | undefined {
  if (file.partner === null) return undefined;
  const partner = file.path.slice(0, file.path.lastIndexOf(path.sep) + 1) + file.partner;
  return file.root.files.get(partner) ?? file.root.files.get(`${partner}.zst`);
}

/** Undefined while the file is too short to tell, or cannot be read, which its reader reports. */
export const ownerOf = (file: WatchedFile): Promise<Owner | undefined> =>
  withOpen(file, (open) => searchHead(open, LONGEST_HEAD, (head) => ownerIn(file.path, head) ?? undefined)).catch(
    () => undefined,
  );

/** The files of one moment. It looks into a file only when the path does not name the session, and only once. */
export class Catalog {
  readonly #list: () => WatchedFile[];
  #byId: Map<string | null, WatchedFile> | undefined;

  constructor(list: () => WatchedFile[]) {
    this.#list = list;
  }

  /** Null while the file is too short to tell, or cannot be read. */
  async sessionOf(file: WatchedFile, depth = 0): Promise<string | null> {
    if (file.role === "index") return null;
    // A process can move to another session.
    if (file.role === "state") return (await ownerOf(file))?.session ?? null;
    return (file.session ??= await this.#peek(file, depth));
  }

  async filesOf(session: string, among = this.#list()): Promise<WatchedFile[]> {
    const files: WatchedFile[] = [];
    for (const file of among) if ((file.session ?? (await this.sessionOf(file))) === session) files.push(file);
    return files;
  }

  async #peek(file: WatchedFile, depth: number): Promise<string | null> {
    if (file.role === "sidecar") {
      const transcript = partnerOf(file);
      return transcript ? this.sessionOf(transcript) : null;
    }
    const owner = await ownerOf(file);
    if (!owner) return null;
    file.project ??= owner.project;
    if (owner.session !== null || owner.parent === null) return owner.session;
    this.#byId ??= new Map(this.#list().map((each) => [each.id, each]));
    const parent = this.#byId.get(owner.parent);
    return parent && depth < DEEPEST ? this.sessionOf(parent, depth + 1) : owner.parent;
  }
}
