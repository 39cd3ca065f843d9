// The JSON encoding of OTLP, for the few messages that a trace needs.

/** A number is an integer unless it is wrapped. Attributes that are null or undefined are left out. */
export type Attributes = Record<string, string | number | boolean | { double: number } | null | undefined>;

export interface SpanFacts {
  traceId: string;
  spanId: string;
  parentSpanId: string | undefined;
  name: string;
  /** Epoch milliseconds, as are the other times. */
  start: number;
  end: number;
  attributes: Attributes;
  events?: { name: string; at: number }[];
  failure: { type: string; message?: string | null } | null;
}

const SPAN_KIND_INTERNAL = 1;
const STATUS_CODE_ERROR = 2;

/** FNV-1a of 64 bits, in hexadecimal. */
function hash(text: string): string {
  let state = 0xcbf29ce484222325n;
  for (let index = 0; index < text.length; index++) {
    state = BigInt.asUintN(64, (state ^ BigInt(text.charCodeAt(index))) * 0x100000001b3n);
  }
  // An id of all zeros means none.
  return (state || 1n).toString(16).padStart(16, "0");
}

/** The same parts give the same id, in every export and every version. */
export const spanIdOf = (...parts: (string | number)[]): string => hash(JSON.stringify(parts));

export const traceIdOf = (sessionId: string): string => spanIdOf("high", sessionId) + spanIdOf("low", sessionId);

const nanoseconds = (ms: number): string => String(BigInt(Math.max(0, Math.round(ms * 1000))) * 1000n);

function encodeValue(value: NonNullable<Attributes[string]>): object {
  if (typeof value === "string") return { stringValue: value };
  if (typeof value === "boolean") return { boolValue: value };
  return typeof value === "number" ? { intValue: String(BigInt(value)) } : { doubleValue: value.double };
}

export const encodeAttributes = (attributes: Attributes): object[] =>
  Object.entries(attributes).flatMap(([key, value]) => (value == null ? [] : { key, value: encodeValue(value) }));

export function encodeSpan({ start, end, attributes, events, failure, ...identity }: SpanFacts): object {
  return {
    ...identity,
    kind: SPAN_KIND_INTERNAL,
    startTimeUnixNano: nanoseconds(start),
    endTimeUnixNano: nanoseconds(Math.max(start, end)),
    attributes: encodeAttributes({ ...attributes, "error.type": failure?.type }),
    events: events?.length ? events.map(({ name, at }) => ({ timeUnixNano: nanoseconds(at), name })) : undefined,
    status: failure ? { code: STATUS_CODE_ERROR, message: failure.message ?? undefined } : undefined,
  };
}
