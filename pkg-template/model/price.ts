// What the `pricing` option may give for a model, and how the core takes it.
import type { Price, PriceVariant, Rates } from "./api.js";

const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;
const isAmount = (value: unknown): boolean => Number.isFinite(value) && (value as number) >= 0;

/** NaN for what is no date. */
const dateOf = (date: unknown): number =>
  typeof date === "string" && /^\d{4}-\d\d-\d\d$/.test(date) ? Date.parse(date) : NaN;
/** Milliseconds after midnight UTC, or NaN. */
const timeOf = (time: unknown): number =>
  typeof time === "string" ? Date.parse(`1970-01-01T${/Z|[+-]/.test(time) ? time : `${time}Z`}`) : NaN;

function hasRates(value: unknown): value is Rates {
  if (!isObject(value)) return false;
  const { input, output, cacheRead = 0, cacheWrite = 0, cacheWrite1h = 0 } = value as Partial<Rates>;
  return [input, output, cacheRead, cacheWrite, cacheWrite1h].every(isAmount);
}

function isVariant(value: unknown): boolean {
  if (!hasRates(value)) return false;
  const { from = "1970-01-01", daily = ["00:00", "00:00"], above = 0, fast = false } = value as PriceVariant;
  const hasTimes = Array.isArray(daily) && daily.length === 2;
  return hasTimes && [dateOf(from), ...daily.map(timeOf)].every(Number.isFinite) && isAmount(above) && fast === !!fast;
}

export function isPrice(value: unknown): value is Price {
  if (!hasRates(value)) return false;
  const { variants = [], contextLimit = 0 } = value as Price;
  return Array.isArray(variants) && variants.every(isVariant) && isAmount(contextLimit);
}

/** With the members that are not enumerable, which cloning would leave behind. */
export const clonablePrice = <Given>(price: Given): Given =>
  isPrice(price) ? { ...price, variants: price.variants, contextLimit: price.contextLimit } : price;

export const corePrice = (price: Price): object => ({
  price,
  contextLimit: price.contextLimit,
  variants: (price.variants ?? []).map((variant) => ({
    price: variant,
    from: variant.from === undefined ? undefined : dateOf(variant.from),
    daily: variant.daily?.map(timeOf),
    above: variant.above,
    fast: variant.fast ?? false,
  })),
});
