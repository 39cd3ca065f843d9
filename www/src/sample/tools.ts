// The tool calls that the sample's agents make.
import type { ToolCall } from "./actor.js";

const TOTALS = `import { vatRate } from "../tax/rates";
import type { Line, Order } from "./order";

const round = (euros: number) => Math.round(euros * 100) / 100;

export function lineTotal(line: Line, country: string): number {
  const net = line.unitPrice * line.quantity;
  return round(net * (1 + vatRate(country, line.category)));
}

export function orderTotal(order: Order): number {
  return order.lines.reduce((sum, line) => sum + lineTotal(line, order.country), 0);
}`;

export const read = (path: string): ToolCall => ({
  name: "Read",
  input: { file_path: path },
  output: path.endsWith("totals.ts") ? TOTALS : `(The contents of ${path}, which the sample leaves out.)`,
  seconds: 0.6,
});

export const grep = (pattern: string, ...files: string[]): ToolCall => ({
  name: "Grep",
  input: { pattern },
  output: files.join("\n"),
  seconds: 1.2,
});

export const edit = (path: string, before: string, after: string): ToolCall => ({
  name: "Edit",
  input: { file_path: path, old_string: before, new_string: after },
  output: `${path} was updated.`,
  seconds: 0.8,
});

export const bash = (command: string, seconds: number, output: string): ToolCall => ({
  name: "Bash",
  input: { command },
  output,
  seconds,
});

export const fetchPage = (url: string, output: string): ToolCall => ({
  name: "WebFetch",
  input: { url },
  output,
  seconds: 4,
});

export const failing = (call: ToolCall): ToolCall => ({ ...call, failed: true });
