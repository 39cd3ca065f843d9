// Which files in a folder can be event sources.

/** `tool-results` holds the output of tools, which is only text even when it looks like events. */
const PASSED_FOLDERS = new Set([".git", "node_modules", "tool-results"]);

export const isPassedFolder = (name: string): boolean => PASSED_FOLDERS.has(name);

export const isEventFile = (name: string): boolean => /\.(?:jsonl|ndjson|json|pb|binpb|jsonl\.zst)$/i.test(name);

/** What people call the output that they redirect. Deeper in a folder, such files are a client's own logs. */
export const isTextFile = (name: string): boolean => /\.(?:log|txt|out|sse)$/i.test(name);

export const isMediaFile = (name: string): boolean => /\.(?:png|jpe?g|gif|webp|pdf|mov|mp4)$/i.test(name);

export const isCompressed = (name: string): boolean => /\.jsonl\.zst$/i.test(name);
