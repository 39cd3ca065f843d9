// Errors of the file system, in plain words.
import { getSystemErrorMap } from "node:util";
import { messageOf } from "../model/errors.js";

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | null)?.code;

export const isMissing = (error: unknown): boolean => codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR";

/** "permission denied" in place of "EACCES: permission denied, open '/a/long/path'". */
export function reasonOf(error: unknown): string {
  const errno = (error as NodeJS.ErrnoException | null)?.errno;
  return (errno === undefined ? undefined : getSystemErrorMap().get(errno)?.[1]) ?? messageOf(error);
}
