import assert from "node:assert/strict";
import { test } from "node:test";
import { Projection, TimeScale } from "../../pkg/ui/timeline/scale.js";
import { ticksOf } from "../../pkg/ui/timeline/ticks.js";
import { FIT, pan, rangeOf, zoom } from "../../pkg/ui/timeline/viewport.js";
import { START } from "../support/transcript.js";

const HOUR = 3_600_000;
const bursts = (count, lengthMs) =>
  Array.from({ length: count }, (_, index) => ({ start: START + index * HOUR, end: START + index * HOUR + lengthMs }));

test("work keeps most of the axis, however many gaps there are", () => {
  for (const count of [1, 2, 10, 1000]) {
    assert.ok((count * 10_000) / new TimeScale(bursts(count, 10_000), -Infinity).totalUnits > 0.75, String(count));
  }
});

test("a time maps to the axis and back, inside gaps and beyond the ends", () => {
  const scale = new TimeScale(bursts(3, 10_000), START + 9 * HOUR);
  let before = -Infinity;
  for (const offset of [-5000, 0, 4000, 10_000, HOUR / 2, HOUR + 1, 5 * HOUR, 9 * HOUR, 10 * HOUR]) {
    const units = scale.toUnits(START + offset);
    assert.ok(units > before);
    assert.ok(Math.abs(scale.toTime(units) - START - offset) < 0.01);
    before = units;
  }
});

test("ticks are on screen and apart at every zoom, also for sessions of single instants", () => {
  for (const periods of [bursts(1, 0), bursts(50, 0), bursts(3, 50_000), [{ start: START, end: START + 900 * HOUR }]]) {
    const scale = new TimeScale(periods, -Infinity);
    for (const factor of [1, 10, 1e4, 1e12]) {
      const ticks = ticksOf(new Projection(scale, rangeOf(zoom(FIT, scale, factor, 0.02), scale), 800));
      assert.ok(ticks.length > 0);
      assert.ok(ticks.every(({ px }, index) => px >= 0 && px <= 800.01 && px - (ticks[index - 1]?.px ?? -99) > 80));
    }
  }
});

test("panning stops at the ends, and zooming out ends in the fit", () => {
  const scale = new TimeScale(bursts(1, 100_000), -Infinity);
  const close = zoom(FIT, scale, 10);
  const [[early], [, late]] = [rangeOf(pan(close, scale, -99), scale), rangeOf(pan(close, scale, 99), scale)];
  assert.ok(early < 0 && early > -1000 && late > 100_000 && late < 101_000);
  assert.equal(zoom(close, scale, 0.01), FIT);
});
