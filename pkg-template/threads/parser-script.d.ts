/** parser-entry.ts, bundled. scripts/lib/build-js.mjs writes the module. */
export const script: string;
