// `swarmlens/prices`: list prices from the table inside @pydantic/genai-prices. Nothing is fetched.
import { calcPrice, type ModelPrice } from "@pydantic/genai-prices";
import type { Price } from "./model/api.js";

/** The reseller whose spelling a model name has. The table recognises the makers' own names by itself. */
function resellerOf(model: string): string | undefined {
  if (/^([a-z-]+\.)?anthropic\./.test(model)) return "aws";
  return model.includes("/") ? "openrouter" : undefined;
}

/** Dearer tiers depend on the size of each request, which a sum of tokens no longer tells. */
function baseRate(prices: ModelPrice, key: string): number | undefined {
  const rate = prices[key];
  return typeof rate === "object" ? rate.base : rate;
}

/** A model's current list price, or null when the table does not have it. Fits the `pricing` option. */
export function estimatePrice(model: string): Price | null {
  const prices = calcPrice({}, model, { providerId: resellerOf(model) })?.model_price;
  if (!prices) return null;
  const input = baseRate(prices, "input_mtok");
  const output = baseRate(prices, "output_mtok");
  if (input === undefined || output === undefined) return null;
  const cacheWrite = baseRate(prices, "cache_write_mtok") ?? input;
  return {
    input,
    output,
    cacheRead: baseRate(prices, "cache_read_mtok") ?? input,
    cacheWrite,
    cacheWrite1h: baseRate(prices, "cache_write_1h_mtok") ?? cacheWrite,
  };
}
