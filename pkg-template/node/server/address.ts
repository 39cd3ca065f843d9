export const HOST = "127.0.0.1";
export const DEFAULT_PORT = 4400;
export const HIGHEST_PORT = 65_535;

export const originOf = (port: number): string => `http://${HOST}:${port}`;
