// Which files in a folder can be event sources.

/** `tool-results` holds the output of tools, which is only text even when it looks like events. */
const PASSED_FOLDERS = new Set([".git", "node_modules", "tool-results"]);

export const isPassedFolder = (name: string): boolean => PASSED_FOLDERS.has(name);

export const isEventFile = (name: string): boolean => /\.(?:jsonl|ndjson|json|jsonl\.zst)$/i.test(name);

export const isCompressed = (name: string): boolean => /\.jsonl\.zst$/i.test(name);
