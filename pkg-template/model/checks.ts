// Checks what callers pass, so that a mistake gets an error that names it.
import type {
  IngestOptions,
  LoadOptions,
  NotificationType,
  PageOptions,
  SwarmOptions,
  UsageGrouping,
  UsageOptions,
} from "./api.js";
import { bytesOf } from "./chunk.js";
import { type ErrorCode, SwarmError } from "./errors.js";
import { isPrice } from "./price.js";

interface Kind {
  wanted: string;
  test: (value: unknown) => boolean;
}

const isAmount = (value: unknown): value is number => typeof value === "number" && value >= 0;
const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;

const amount: Kind = { wanted: "a number that is not negative", test: isAmount };
const positive: Kind = { wanted: "a number that is at least 1", test: (value) => isAmount(value) && value >= 1 };
const number: Kind = { wanted: "a number", test: (value) => typeof value === "number" && !Number.isNaN(value) };
const time: Kind = { wanted: "epoch milliseconds", test: (value) => isAmount(value) && value <= 8.64e15 };
const index: Kind = { wanted: "a byte offset", test: (value) => isAmount(value) && Number.isSafeInteger(value) };
const text: Kind = { wanted: "a string", test: (value) => typeof value === "string" };
const flag: Kind = { wanted: "true or false", test: (value) => typeof value === "boolean" };
const callback: Kind = { wanted: "a function", test: (value) => typeof value === "function" };
const words: Kind = { wanted: "an array of strings", test: (value) => Array.isArray(value) && value.every(text.test) };
const list: Kind = { wanted: "an array", test: Array.isArray };
const object: Kind = { wanted: "an object", test: isObject };
const signal: Kind = { wanted: "an AbortSignal", test: (value) => isObject(value) && "throwIfAborted" in value };
const cursor: Kind = {
  wanted: "the `next` of an earlier page",
  test: (value) => value === null || (typeof value === "string" && /^\d+$/.test(value)),
};

export const KINDS = { flag, amount, positive, number, time, text, callback, words, list, object, signal, cursor };

export const oneOf = (choices: object): Kind => ({
  wanted: `one of ${Object.keys(choices).join(", ")}`,
  test: (value) => typeof value === "string" && Object.hasOwn(choices, value),
});

export function check(value: unknown, kind: Kind, name: string, code: ErrorCode = "invalid-argument"): void {
  if (kind.test(value)) return;
  const given = typeof value === "string" ? JSON.stringify(value) : isObject(value) ? "an object" : String(value);
  throw new SwarmError(code, `${name} must be ${kind.wanted}, not ${given}.`);
}

/** Checks those of the options that are given. */
export function checkOptions(options: unknown, kinds: Readonly<Record<string, Kind>>): void {
  check(options, object, "The options", "invalid-option");
  for (const name in kinds) {
    const value = (options as Record<string, unknown>)[name];
    if (value !== undefined) check(value, kinds[name] as Kind, `The option ${name}`, "invalid-option");
  }
}

const SWARM_OPTIONS: Record<keyof SwarmOptions, Kind> = {
  now: callback,
  restore: { wanted: "the bytes that save() gave", test: (value) => bytesOf(value) !== null },
  settleMs: amount,
  errorHoldMs: amount,
  quietMs: amount,
  stallMs: amount,
  abandonMs: amount,
  flushMs: amount,
  nameGraceMs: amount,
  historyLimit: positive,
  maxResultBytes: positive,
  maxRecordBytes: positive,
  maxMemoryBytes: positive,
  pricing: {
    wanted: "a function, or prices by model such as { model: { input: 3, output: 15 } }",
    test: (value) => callback.test(value) || (isObject(value) && Object.values(value).every(isPrice)),
  },
  namer: callback,
  validate: callback,
  readSource: callback,
  onError: callback,
};

export function checkSwarmOptions(options: SwarmOptions): void {
  checkOptions(options, SWARM_OPTIONS);
  const unknown = Object.keys(options).find((name) => !Object.hasOwn(SWARM_OPTIONS, name));
  if (unknown !== undefined) {
    const known = Object.keys(SWARM_OPTIONS).join(", ");
    throw new SwarmError("invalid-option", `There is no option ${unknown}. The options are: ${known}.`);
  }
}

const INGEST_OPTIONS = { source: text, owner: text, at: time, live: flag, offset: index };
/** The names of the formats, which whoever has the wasm fills in. */
export const formats = new Set<string>();

export function checkIngestOptions(options: IngestOptions): void {
  checkOptions(options, INGEST_OPTIONS);
  if (options.format !== undefined && !formats.has(options.format)) {
    const remedy = `Leave it out to have it detected, or use one of: ${[...formats].join(", ")}.`;
    throw new SwarmError("unknown-format", `There is no format ${JSON.stringify(options.format)}. ${remedy}`);
  }
}

const threads: Kind = {
  wanted: "a whole number from 0 to 16",
  test: (value) => isAmount(value) && Number.isInteger(value) && value <= 16,
};

export function checkLoadOptions(options: LoadOptions): void {
  checkOptions(options, { signal, onProgress: callback, threads });
  checkIngestOptions(options);
}

const PAGE_OPTIONS = { limit: positive, cursor, reverse: flag };

export function checkedPaging(options: PageOptions): PageOptions {
  checkOptions(options, PAGE_OPTIONS);
  return options;
}

export const GROUPINGS: readonly UsageGrouping[] = ["day", "project", "session", "model", "type", "producer"];

const groupBy: Kind = {
  wanted: `an array of any of ${GROUPINGS.join(", ")}`,
  test: (value) => Array.isArray(value) && value.every((each) => GROUPINGS.includes(each as UsageGrouping)),
};

export function checkUsageOptions(options: UsageOptions): void {
  checkOptions(options, { from: number, to: number, sessionId: text, timeZone: text, groupBy });
}

const NOTIFICATION_TYPES: Record<NotificationType, true> = {
  "subagent:spawned": true,
  "subagent:completed": true,
  "subagent:abandoned": true,
  "subagent:named": true,
  "subagent:updated": true,
  "subagent:validated": true,
  "agent:status": true,
  "dispatch:updated": true,
  "dispatch:activity": true,
  "backfill:status": true,
  "owner:pruned": true,
};

export function checkListener(type: NotificationType, listener: unknown): void {
  check(type, oneOf(NOTIFICATION_TYPES), "The type");
  check(listener, callback, "The listener");
}
