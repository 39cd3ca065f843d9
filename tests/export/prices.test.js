import assert from "node:assert/strict";
import { test } from "node:test";
import { estimatePrice } from "swarmlens/prices";

test("a dated model name has its list price, at the base tier", () => {
  const price = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75, cacheWrite1h: 6 };
  assert.deepEqual(estimatePrice("claude-sonnet-4-5-20250929"), price);
});

test("a model with no charge for writing the cache writes it at the input price", () => {
  const price = { input: 1.25, output: 10, cacheRead: 0.125, cacheWrite: 1.25, cacheWrite1h: 1.25 };
  assert.deepEqual(estimatePrice("gpt-5-codex"), price);
});

test("the spellings of Bedrock, Vertex and OpenRouter are known", () => {
  const names = [
    "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
    "claude-sonnet-4-5@20250929",
    "anthropic/claude-sonnet-4.5",
  ];
  assert.deepEqual(
    names.map((name) => estimatePrice(name)?.output),
    [16.5, 15, 15],
  );
});

test("an unknown model has no price, and never one of zero", () => {
  for (const name of ["", "<synthetic>", "sonnet", "our-own-model", "__proto__", "nobody/nothing"]) {
    assert.equal(estimatePrice(name), null, name);
  }
});
