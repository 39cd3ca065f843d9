// The names of sources: short relative paths that are unique and keep the ids that a path carries.
import path from "node:path";
import { isCompressed } from "../model/load-names.js";
import { segmentsNeeded } from "./classify.js";
import { liveStateFolder } from "./default-paths.js";

/** Whether `inner` is `outer` or lies below it. Both are absolute and normalised. */
export const isWithin = (outer: string, inner: string): boolean =>
  inner === outer || inner.startsWith(outer.endsWith(path.sep) ? outer : outer + path.sep);

/** A compressed file goes by the name that it had before, so that it stays one source. */
export const withoutCompression = (name: string): string => (isCompressed(name) ? name.slice(0, -".zst".length) : name);

/** Drops the paths that repeat or lie within another. */
export function outermost(paths: readonly string[]): string[] {
  const all = new Set(paths);
  return [...all].filter((inner) => {
    for (let at = inner; at !== path.dirname(at); at = path.dirname(at)) if (all.has(path.dirname(at))) return false;
    return true;
  });
}

/** Names absolute paths, none within another, by as little of their ends as keeps all that is below them apart. */
export function nameRoots(paths: readonly string[]): string[] {
  const roots = paths.map((root) => {
    const segments = withoutCompression(root).split(path.sep).filter(Boolean);
    // Codex has a folder of the same name, whose sources must keep their names when both are watched.
    const needed = root === liveStateFolder() ? 2 : segmentsNeeded(root);
    return { segments, from: Math.max(0, segments.length - needed) };
  });
  for (;;) {
    const names = roots.map(({ segments, from }) => segments.slice(from).join("/"));
    // How many names are, or lie below, each name.
    const claims = new Map<string, number>();
    for (const { segments, from } of roots) {
      for (let end = from + 1; end <= segments.length; end += 1) {
        const prefix = segments.slice(from, end).join("/");
        claims.set(prefix, (claims.get(prefix) ?? 0) + 1);
      }
    }
    const contested = new Set(names.filter((name) => (claims.get(name) ?? 0) > 1));
    const clashing = roots.filter(
      ({ segments, from }) =>
        from > 0 && segments.some((_, last) => contested.has(segments.slice(from, last + 1).join("/"))),
    );
    if (clashing.length === 0) return names;
    for (const root of clashing) root.from -= 1;
  }
}

/** The name of `file`, which is the root called `rootName` or lies below it. */
export function nameBelow(rootName: string, root: string, file: string): string {
  const below = file.slice(root.length).split(path.sep);
  return withoutCompression([rootName, ...below].filter(Boolean).join("/"));
}
