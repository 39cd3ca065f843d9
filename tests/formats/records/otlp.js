// Spans and requests as OpenTelemetry's exporters send them.
import { createHash } from "node:crypto";
// The last release that ships OpenTelemetry's protobuf definitions, compiled.
import definitions from "@opentelemetry/otlp-transformer/build/src/generated/root.js";
import { T0 } from "../../support/model.js";

export const { ExportTraceServiceRequest: Request } = definitions.opentelemetry.proto.collector.trace.v1;

const hexOf = (name, bytes) => createHash("shake128", { outputLength: bytes }).update(name).digest("hex");
const nanos = (at) => `${T0 + at}000000`;
const anyValue = (value) => (typeof value === "number" ? { intValue: String(value) } : { stringValue: value });

export const traceIdOf = (trace) => hexOf(trace, 16);

/** The `agentId` of an agent that only its span identifies. */
export const runIdOf = (trace, id) => `${traceIdOf(trace)}-${hexOf(id, 8)}`;

/** `trace`, `id` and `parent` are any names, from which the ids are made. */
export const span = ({ trace = "trace", id, parent, name, from, to, error }, attributes = {}) => ({
  traceId: traceIdOf(trace),
  spanId: hexOf(id, 8),
  parentSpanId: parent && hexOf(parent, 8),
  name: name ?? id,
  startTimeUnixNano: nanos(from),
  endTimeUnixNano: nanos(to),
  attributes: Object.entries(attributes).flatMap(([key, value]) =>
    value == null ? [] : { key, value: anyValue(value) },
  ),
  status: error === undefined ? {} : { code: 2, message: error },
});

export const request = (spans) => ({
  resourceSpans: [
    { resource: { attributes: [{ key: "service.name", value: anyValue("shop") }] }, scopeSpans: [{ spans }] },
  ],
});

export const messages = (role, content) => content && JSON.stringify([{ role, parts: [{ type: "text", content }] }]);

/** OTLP writes ids in hexadecimal, where protobuf's own JSON has base64. */
export const withBase64Ids = (key, value) =>
  /^(trace|span|parentSpan)Id$/.test(key) ? Buffer.from(value, "hex").toString("base64") : value;

export const toProtobuf = (json) =>
  Request.encode(Request.fromObject(JSON.parse(JSON.stringify(json), withBase64Ids))).finish();
