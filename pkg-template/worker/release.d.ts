/** The package's version. scripts/lib/build-js.mjs writes the module. */
export const release: string;
