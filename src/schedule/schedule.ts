import { DAY_MS, HOUR_MS, MINUTE_MS } from "../core/duration.ts";
import { type Cron, firesOn } from "./cron.ts";
import { type Slot, slotAt } from "./slot.ts";
import { instantOf, offsetMs } from "./zone.ts";

/**
 * The slots of a cron line in a zone. Each local time comes once: at the end of a daylight-saving
 * gap, and on the first pass of a repeated hour.
 */
export class Schedule {
  /** Changes when the slots would. */
  readonly key: string;
  private readonly timesMs: number[];

  constructor(
    readonly cron: Cron,
    readonly zone: string,
    readonly windowMs: number,
  ) {
    this.key = `${cron.source} ${zone}`;
    this.timesMs = cron.hours.flatMap((hour) =>
      cron.minutes.map((minute) => hour * HOUR_MS + minute * MINUTE_MS),
    );
  }

  /** The last slot at or before an instant. */
  latest(ms: number): Slot {
    return this.walk(ms, -1).next().value;
  }

  /** The first slot after an instant. */
  next(ms: number): Slot {
    return this.walk(ms + 1, 1).next().value;
  }

  /** From `fromMs` up to, but without, `untilMs`. */
  *between(fromMs: number, untilMs: number): Generator<Slot, void> {
    if (fromMs >= untilMs) return;
    for (const slot of this.walk(fromMs, 1)) {
      if (slot.ms >= untilMs) return;
      yield slot;
    }
  }

  /** When a slot's window closes, which is never after the next slot. */
  closesAt(slot: Slot): number {
    return Math.min(slot.ms + this.windowMs, this.next(slot.ms).ms);
  }

  /** No window is longer than this, leaving aside a repeated hour. */
  longestWindowMs(): number {
    const { days, months, weekdays } = this.cron;
    const { timesMs, windowMs } = this;
    if (days.length < 31 || months.length < 12 || weekdays.length < 7) return windowMs;
    const gaps = timesMs.map(
      (ms, index) => (timesMs[index + 1] ?? (timesMs[0] ?? 0) + DAY_MS) - ms,
    );
    return Math.min(windowMs, Math.max(...gaps));
  }

  /** Endless, since `parseCron` refuses a line that never fires. */
  private *walk(startMs: number, direction: 1 | -1): Generator<Slot, never> {
    const { cron, zone } = this;
    const timesMs = direction === 1 ? this.timesMs : this.timesMs.toReversed();
    const startWallMs = startMs + offsetMs(zone, startMs);
    // No change of clocks moves a slot further than this from its wall time.
    const nearWallMs = startWallMs - direction * 3 * HOUR_MS;
    let lastMs = startMs - direction;
    for (let day = Math.floor(nearWallMs / DAY_MS); ; day += direction) {
      const date = new Date(day * DAY_MS);
      if (!firesOn(cron, date)) continue;
      for (const timeMs of timesMs) {
        const wallMs = day * DAY_MS + timeMs;
        if ((wallMs - nearWallMs) * direction < 0) continue;
        const ms = instantOf(zone, wallMs);
        if ((ms - lastMs) * direction <= 0) continue;
        lastMs = ms;
        yield this.slotOn(date, ms);
      }
    }
  }

  /**
   * A gap that ends at midnight must not carry a slot over to the next date, unless that date has
   * a slot of its own at midnight: then the two are one.
   */
  private slotOn(date: Date, ms: number): Slot {
    const slot = slotAt(this.zone, ms);
    const isDueAnyway = this.timesMs[0] === 0 && firesOn(this.cron, new Date(slot.date));
    return isDueAnyway ? slot : { ...slot, date: date.toISOString().slice(0, 10) };
  }
}
