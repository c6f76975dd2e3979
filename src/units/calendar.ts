import { DAY_MS, HOUR_MS, MINUTE_MS } from "../core/duration.ts";
import { type Cron, firesOn } from "../schedule/cron.ts";
import { gapsOf } from "../schedule/gaps.ts";

const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

type Pattern = Pick<Cron, "weekdays" | "months" | "days" | "hours" | "minutes">;

/** The `OnCalendar=` values that fire at exactly a cron line's times. systemd ORs them. */
export function calendarLines(cron: Cron, zone: string): string[] {
  const everyDay = range(1, 31);
  const everyWeekday = range(0, 6);
  // systemd wants both day fields to match, so cron's "either" takes two lines.
  const patterns = !cron.eitherDay
    ? [cron]
    : cron.days.length === everyDay.length || cron.weekdays.length === everyWeekday.length
      ? [{ ...cron, days: everyDay, weekdays: everyWeekday }]
      : [
          { ...cron, weekdays: everyWeekday },
          { ...cron, days: everyDay },
        ];
  return patterns.filter(canHappen).map((pattern) => line(pattern, zone));
}

/**
 * systemd passes over a time that daylight saving skips, where a job runs at the end of the gap.
 * These lines fire then. They may fire on other days too, when the runner finds nothing due.
 */
export function gapLines(cron: Cron, zone: string): string[] {
  // No zone's clocks go forward between 4 in the morning and 10 at night.
  if (!cron.hours.some((hour) => hour < 4 || hour >= 22)) return [];
  const patterns = new Map<string, Pattern>();
  for (const { fromWallMs, untilWallMs } of gapsOf(zone)) {
    const skipped = range(0, (untilWallMs - fromWallMs) / MINUTE_MS - 1).some((minute) =>
      firesAt(cron, fromWallMs + minute * MINUTE_MS),
    );
    if (!skipped || firesAt(cron, untilWallMs)) continue;
    const end = new Date(untilWallMs);
    const [month, hour, minute] = [end.getUTCMonth() + 1, end.getUTCHours(), end.getUTCMinutes()];
    const key = `${pad(month)} ${pad(hour)} ${minute}`;
    const { weekdays = [], days = [] } = patterns.get(key) ?? {};
    patterns.set(key, {
      weekdays: including(weekdays, end.getUTCDay()),
      months: [month],
      days: including(days, end.getUTCDate()),
      hours: [hour],
      minutes: [minute],
    });
  }
  return [...patterns.keys()].sort().map((key) => line(patterns.get(key) as Pattern, zone));
}

function firesAt(cron: Cron, wallMs: number): boolean {
  const hour = Math.floor((wallMs % DAY_MS) / HOUR_MS);
  const minute = (wallMs % HOUR_MS) / MINUTE_MS;
  return (
    cron.hours.includes(hour) && cron.minutes.includes(minute) && firesOn(cron, new Date(wallMs))
  );
}

/** Always lists: systemd's steps lose firings, and its weekday ranges cannot cross a weekend. */
function line({ weekdays, months, days, hours, minutes }: Pattern, zone: string): string {
  const list = (values: number[], all: number): string =>
    values.length === all ? "*" : values.map(pad).join(",");
  const names = weekdays.length === 7 ? "" : `${weekdays.map((day) => WEEKDAYS[day]).join(",")} `;
  const date = `*-${list(months, 12)}-${list(days, 31)}`;
  return `${names}${date} ${list(hours, 24)}:${list(minutes, 60)}:00 ${zone}`;
}

/** `0 0 30 2 mon` fires on Mondays in February, and on no 30th. 2028 is a leap year. */
function canHappen({ months, days }: Pattern): boolean {
  return months.some((month) => (days[0] ?? 1) <= new Date(Date.UTC(2028, month, 0)).getUTCDate());
}

function including(values: number[], value: number): number[] {
  return [...new Set([...values, value])].sort((a, b) => a - b);
}

function range(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

function pad(value: number): string {
  return String(value).padStart(2, "0");
}
