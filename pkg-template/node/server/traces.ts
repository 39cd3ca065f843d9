// OTLP over HTTP.
import type { IncomingMessage } from "node:http";
import { otlpToJson } from "../classify.js";
import { jsonIn, readBody, requireObject } from "./bodies.js";
import { Refusal } from "./guard.js";
import type { Reply } from "./viewer-files.js";

const PROTOBUF = "application/x-protobuf";
const JSON_TYPE = "application/json";

function lineOfProtobuf(body: Buffer): string {
  const line = body.length === 0 ? "" : otlpToJson(body);
  if (line === undefined) throw new Refusal(400, "The body is not an OTLP request for traces.");
  return line.trimEnd();
}

function lineOfJson(body: Buffer): string {
  const request = requireObject(jsonIn(body));
  if (Object.keys(request).length === 0) return "";
  if (!Array.isArray(request.resourceSpans ?? request.resource_spans)) {
    throw new Refusal(400, "The body is not an OTLP request for traces: it has no resourceSpans.");
  }
  // Writing it anew would round the times in nanoseconds that some exporters send as numbers.
  return new TextDecoder().decode(body).replace(/[\r\n]/g, "");
}

/** Gives the request as one line of JSON, which is empty for an empty request, and the answer that says it was taken. */
export async function receiveTraces(request: IncomingMessage): Promise<{ line: string; reply: Reply }> {
  const type = request.headers["content-type"]?.split(";")[0]?.trim().toLowerCase();
  if (type === PROTOBUF) return { line: lineOfProtobuf(await readBody(request)), reply: { type } };
  if (type === JSON_TYPE) return { line: lineOfJson(await readBody(request)), reply: { type, body: "{}" } };
  throw new Refusal(415, `The Content-Type must be ${PROTOBUF} or ${JSON_TYPE}.`);
}
