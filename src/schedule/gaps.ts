import { DAY_MS, MINUTE_MS } from "../core/duration.ts";
import { memoised } from "../core/memo.ts";
import { inZone, localOffsetMs } from "./zone.ts";

/** Wall times that a zone's clocks skip: from the first, up to but without the second. */
export interface Gap {
  fromWallMs: number;
  untilWallMs: number;
  /** The instant of the change. */
  atMs: number;
}

// Dates and weekdays repeat after 28 years, so these hold every day on which a rule can fall.
// The span is fixed so that nothing made from it depends on today's date.
const FROM_MS = Date.UTC(2027, 0, 1);
const UNTIL_MS = Date.UTC(2055, 0, 1);
/** Shorter than any zone keeps one offset. */
const STRIDE_MS = 21 * DAY_MS;

export const gapsOf = memoised((zone) => inZone(zone, localGaps));

function localGaps(): Gap[] {
  const gaps: Gap[] = [];
  for (let ms = FROM_MS; ms < UNTIL_MS; ms += STRIDE_MS) {
    const [before, after] = [localOffsetMs(ms), localOffsetMs(ms + STRIDE_MS)];
    if (after <= before) continue;
    const changeMs = firstWith(after, ms, ms + STRIDE_MS);
    gaps.push({ fromWallMs: changeMs + before, untilWallMs: changeMs + after, atMs: changeMs });
  }
  return gaps;
}

function firstWith(offset: number, earlyMs: number, lateMs: number): number {
  while (lateMs - earlyMs > MINUTE_MS) {
    const middleMs = earlyMs + Math.floor((lateMs - earlyMs) / MINUTE_MS / 2) * MINUTE_MS;
    if (localOffsetMs(middleMs) === offset) lateMs = middleMs;
    else earlyMs = middleMs;
  }
  return lateMs;
}
