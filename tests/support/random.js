/** Random choices that are the same for the same seed. */
export function randomSource(seed) {
  let state = (seed * 7919 + 104_729) % 2_147_483_647;
  const below = (limit) => (state = (state * 48_271) % 2_147_483_647) % limit;
  return { below, chance: (percent) => below(100) < percent, pick: (list) => list[below(list.length)] };
}
