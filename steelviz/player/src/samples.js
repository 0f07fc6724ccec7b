// Finding one's place among rising times.

/**
 * The two samples around `time`, and how far it lies between them. Past either end, the end holds.
 * @param {ArrayLike<number>} times
 * @param {number} time
 */
export function samplesAround(times, time) {
  let [before, after] = [0, Math.max(0, times.length - 1)];
  if (time >= times[after]) return { before: after, after, blend: 0 };
  while (after - before > 1) {
    const middle = (before + after) >> 1;
    if (times[middle] <= time) before = middle;
    else after = middle;
  }
  return { before, after, blend: Math.max(0, (time - times[before]) / (times[after] - times[before])) || 0 };
}

/** @param {ArrayLike<number>} times @param {number} time */
export function nearestSample(times, time) {
  const { before, after, blend } = samplesAround(times, time);
  return blend > 0.5 ? after : before;
}

/** @param {number} count @param {number} interval */
export const evenTimes = (count, interval) => Array.from({ length: count }, (_, index) => index * interval);
