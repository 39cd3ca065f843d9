// `swarmlens/prices`: list prices from the table inside @pydantic/genai-prices. Nothing is fetched.
import { type ConditionalPrice, type ModelPrice, type Tier, calcPrice } from "@pydantic/genai-prices";
import type { Price, PriceVariant, Rates } from "./model/api.js";

/** The reseller whose spelling a model name has. The table recognises the makers' own names by itself. */
function resellerOf(model: string): string | undefined {
  if (/^([a-z-]+\.)?anthropic\./.test(model)) return "aws";
  return model.includes("/") ? "openrouter" : undefined;
}

const KEYS = ["input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok", "cache_write_1h_mtok"];

function tiersOf(prices: ModelPrice, key: string): Tier[] {
  const rate = prices[key];
  if (typeof rate === "object") return [{ start: 0, price: rate.base }, ...rate.tiers];
  return rate === undefined ? [] : [{ start: 0, price: rate }];
}

/** For a request of more than `above` tokens. */
function ratesOf(prices: ModelPrice, above = 0): Rates | null {
  const [input, output, cacheRead, write, cacheWrite1h] = KEYS.map(
    (key) => tiersOf(prices, key).findLast(({ start }) => start <= above)?.price,
  );
  if (input === undefined || output === undefined) return null;
  const cacheWrite = write ?? input;
  return { input, output, cacheRead: cacheRead ?? input, cacheWrite, cacheWrite1h: cacheWrite1h ?? cacheWrite };
}

/** A variant for each size of request that has rates of its own. */
function variantsOf({ prices, constraint }: ConditionalPrice, fast: boolean): PriceVariant[] {
  const when: Partial<PriceVariant> = {
    ...(constraint?.type === "start_date" && { from: constraint.start_date }),
    ...(constraint?.type === "time_of_date" && { daily: [constraint.start_time, constraint.end_time] }),
    ...(fast && { fast }),
  };
  const starts = new Set(KEYS.flatMap((key) => tiersOf(prices, key).map(({ start }) => start)));
  return [...starts]
    .toSorted((a, b) => a - b)
    .flatMap((above) => {
      const rates = ratesOf(prices, above);
      return rates ? [{ ...rates, ...when, ...(above > 0 && { above }) }] : [];
    });
}

/**
 * A model's list price, or null when the table does not have it. Fits the `pricing` option.
 *
 * Its rates are today's for a small request. Its `variants` and `contextLimit` are not enumerable, so that a copy in
 * which a host changes the rates is a flat price.
 */
export function estimatePrice(model: string): Price | null {
  const found = calcPrice({}, model, { providerId: resellerOf(model) });
  const rates = found && ratesOf(found.model_price);
  if (!rates) return null;
  const { prices, price_variants: special = [], context_window: contextLimit } = found.model;
  const ordinary = Array.isArray(prices) ? prices : [{ prices }];
  const fast = special.filter(({ when }) => Object.values(when).join() === "fast");
  const variants = [
    ...ordinary.flatMap((each) => variantsOf(each, false)),
    ...fast.flatMap((each) => variantsOf(each, true)),
  ];
  return Object.defineProperties(rates, { variants: { value: variants }, contextLimit: { value: contextLimit } });
}

/** A `pricing` option that takes these prices, by exact model name, before those of the table. */
export const withPrices =
  (own: Readonly<Record<string, Price>>) =>
  (model: string): Price | null =>
    Object.hasOwn(own, model) ? (own[model] as Price) : estimatePrice(model);
