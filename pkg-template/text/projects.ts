// One spelling for each project, wherever sessions are listed.

/** A session as the model or the watcher gives it. */
interface Placed {
  readonly cwd?: string | null;
  /** What a client calls the project's folder, which is the working folder with dashes for its punctuation. */
  readonly project?: string | null;
}

const NO_PROJECT = "No project";

const partsOf = (folder: string): string[] => folder.split(/[\\/]/).filter(Boolean);
const dashed = (folder: string): string => folder.replace(/[^a-z\d]/gi, "-");

/**
 * Gives the function that names the project of any of these sessions: the last part of its working folder,
 * with as many parts before it as tell it from the others.
 */
export function projectNames(sessions: Iterable<Placed>): (session: Placed) => string {
  const folders = new Set([...sessions].flatMap(({ cwd }) => cwd || []));
  const byDashes = new Map([...folders].map((folder) => [dashed(folder), folder]));
  const uses = new Map<string, number>();
  const endingsOf = (parts: string[]): string[] => parts.map((_, index) => parts.slice(-index - 1).join("/"));
  for (const folder of new Set([...folders].map((each) => partsOf(each).join("/")))) {
    for (const ending of endingsOf(partsOf(folder))) uses.set(ending, (uses.get(ending) ?? 0) + 1);
  }
  const names = new Map<string, string>();
  for (const folder of folders) {
    names.set(folder, endingsOf(partsOf(folder)).find((ending) => uses.get(ending) === 1) ?? folder);
  }
  return ({ cwd, project }) => {
    const folder = cwd || (project && (byDashes.get(project) ?? project));
    return folder ? (names.get(folder) ?? partsOf(folder).at(-1) ?? folder) : NO_PROJECT;
  };
}

/** Whether each word is in one of the texts or begins the id, ignoring case. Any number is somewhere in some id. */
export function holdsWords(words: string, texts: readonly (string | null | undefined)[], id: string): boolean {
  const text = texts.join("\n").toLowerCase();
  return words
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word) || id.toLowerCase().startsWith(word));
}
