// How full an agent's context is, as text.
import type { Context } from "../../model/rows.js";
import { formatCount, formatPlural } from "../../text/figures.js";

/** A share where the limit is known, and else the tokens. */
export const contextFigure = ({ tokens, limit }: Context): string =>
  limit ? `${Math.round((100 * tokens) / limit)}%` : formatCount(tokens);

export function contextText({ tokens, peak, limit, compactions }: Context): string {
  const parts = [limit ? `${formatCount(tokens)} of ${formatCount(limit)} tokens` : `${formatCount(tokens)} tokens`];
  if (peak > tokens) parts.push(`peak ${formatCount(peak)}`);
  if (compactions > 0) parts.push(formatPlural(compactions, "compaction"));
  return parts.join(" · ");
}
