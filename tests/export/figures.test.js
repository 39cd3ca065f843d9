import assert from "node:assert/strict";
import { test } from "node:test";
import { formatCost, formatCount, formatDuration, formatExact } from "../../pkg/text/figures.js";

test("durations change unit without showing 60 of the smaller one", () => {
  const times = [null, 0, 999, 1000, 9999, 59_999, 60_000, 3_599_999, 3_600_000, 90_000_000];
  assert.equal(times.map(formatDuration).join(), "–,0ms,999ms,1.0s,9.9s,59s,1m 00s,59m 59s,1h 00m,1d 01h");
});

test("counts round into the next unit", () => {
  assert.equal(
    [0, 999, 1000, 1234, 999_499, 999_500, 2.5e9, 3e12].map(formatCount).join(),
    "0,999,1k,1.23k,999k,1M,2.5B,3T",
  );
  assert.equal([0, 999, 1000, 1_234_567].map(formatExact).join(" "), "0 999 1,000 1,234,567");
});

test("a small cost does not show as nothing, and a partial one is marked", () => {
  const costs = [0, 0.00001, 0.0004, 0.004, 12.345].map((usd) => formatCost({ usd, partial: false }));
  assert.deepEqual(costs, ["$0.00", "<$0.001", "<$0.001", "$0.004", "$12.35"]);
  assert.equal(formatCost({ usd: 1, partial: true }), "$1.00+");
});

test("a large cost drops its cents", () => {
  const costs = [999.99, 999.999, 122_074.07].map((usd) => formatCost({ usd, partial: false }));
  assert.deepEqual(costs, ["$999.99", "$1,000", "$122,074"]);
});
