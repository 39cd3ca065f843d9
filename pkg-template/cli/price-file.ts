// The flag `--prices FILE`.
import { readFileSync } from "node:fs";
import type { Price } from "../model/api.js";
import { messageOf } from "../model/errors.js";
import { isPrice } from "../model/price.js";
import { reasonOf } from "../node/errors.js";
import { UsageError } from "./usage.js";

const EXAMPLE = '{ "my-model": { "input": 3, "output": 15 } }';
const RATES = ["input", "output", "cacheRead", "cacheWrite", "cacheWrite1h"];

/** A misspelt rate would fall back to another in silence. */
function unknownKeyOf(price: Price): string | undefined {
  const strayIn = (given: object, others: string[]): string[] =>
    Object.keys(given).filter((key) => ![...RATES, ...others].includes(key));
  const ofVariants = (price.variants ?? []).flatMap((each) => strayIn(each, ["from", "daily", "above", "fast"]));
  return [...strayIn(price, ["variants", "contextLimit"]), ...ofVariants][0];
}

function jsonIn(file: string): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(file)));
  } catch (error) {
    const why = error instanceof SyntaxError ? `it is not JSON in UTF-8 (${messageOf(error)})` : reasonOf(error);
    throw new UsageError(`Cannot read the prices in ${file}: ${why}.`, { cause: error });
  }
}

/** Prices by model. There are none without a file. */
export function readPrices(file: string | undefined): Record<string, Price> {
  const table = file === undefined ? {} : jsonIn(file);
  if (typeof table !== "object" || table === null || Array.isArray(table)) {
    throw new UsageError(`${file} must hold prices by model, such as ${EXAMPLE}.`);
  }
  for (const [model, price] of Object.entries(table)) {
    if (!isPrice(price)) throw new UsageError(`The price of ${model} in ${file} is not valid. Write it as ${EXAMPLE}.`);
    const unknown = unknownKeyOf(price);
    if (unknown !== undefined) {
      throw new UsageError(
        `The price of ${model} in ${file} has no use for ${unknown}. The rates are ${RATES.join(", ")}.`,
      );
    }
  }
  return table as Record<string, Price>;
}
