import { DAY_MS, HOUR_MS, MINUTE_MS } from "../core/duration.ts";
import { byText } from "../core/text.ts";
import { type Cron, firesOn } from "../schedule/cron.ts";
import { type Gap, gapsOf } from "../schedule/gaps.ts";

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
  const patterns = new Map<string, Pattern & { zone: string }>();
  for (const firing of gapsOf(zone).flatMap((gap) => lostIn(gap, cron, zone))) {
    const at = new Date(firing.wallMs);
    const [month, hour, minute] = [at.getUTCMonth() + 1, at.getUTCHours(), at.getUTCMinutes()];
    const key = [month, hour, minute].map(pad).join(" ");
    const { weekdays = [], days = [] } = patterns.get(key) ?? {};
    patterns.set(key, {
      weekdays: including(weekdays, at.getUTCDay()),
      months: [month],
      days: including(days, at.getUTCDate()),
      hours: [hour],
      minutes: [minute],
      zone: firing.zone,
    });
  }
  return [...patterns].sort(([a], [b]) => byText(a, b)).map(([, each]) => line(each, each.zone));
}

function lostIn(gap: Gap, cron: Cron, zone: string): { wallMs: number; zone: string }[] {
  const { fromWallMs, untilWallMs, atMs } = gap;
  const nextHourMs = Math.ceil(untilWallMs / HOUR_MS) * HOUR_MS;
  const lost = range(0, (nextHourMs - fromWallMs) / MINUTE_MS - 1)
    .map((minute) => fromWallMs + minute * MINUTE_MS)
    .filter((wallMs) => firesAt(cron, wallMs));
  if (nextHourMs === untilWallMs) {
    return lost.length > 0 && !firesAt(cron, untilWallMs) ? [{ wallMs: untilWallMs, zone }] : [];
  }
  // Where a gap ends in mid-hour, systemd loses the rest of that hour too, except by UTC.
  return lost.map((wallMs) => ({ wallMs: atMs + Math.max(wallMs - untilWallMs, 0), zone: "UTC" }));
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
