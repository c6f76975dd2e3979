import fc from "fast-check";
import { expect, test } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../src/core/duration.ts";
import { parseCron } from "../../src/schedule/cron.ts";
import { Schedule } from "../../src/schedule/schedule.ts";
import { cronLine, type CronLine, wallClock } from "./support.ts";

const schedule = (text: string, zone: string, windowMs = HOUR_MS) =>
  new Schedule(parseCron(text), zone, windowMs);

function slots(text: string, zone: string, from: string, until: string) {
  return [...schedule(text, zone).between(Date.parse(from), Date.parse(until))];
}

function names(line: CronLine, wallMs: number) {
  const wall = new Date(wallMs);
  const day = line.days.includes(wall.getUTCDate());
  const weekday = line.weekdays.includes(wall.getUTCDay());
  return (
    line.minutes.includes(wall.getUTCMinutes()) &&
    line.hours.includes(wall.getUTCHours()) &&
    line.months.includes(wall.getUTCMonth() + 1) &&
    (line.eitherDay ? day || weekday : day && weekday)
  );
}

/** A minute is a slot if the clock has just reached or passed a named time, for the first time. */
function oracle(line: CronLine, readings: { ms: number; wallMs: number }[]) {
  let highestMs = (readings[0]?.wallMs ?? 0) - MINUTE_MS;
  return readings.flatMap(({ ms, wallMs }) => {
    let namedMs;
    while (highestMs < wallMs) {
      highestMs += MINUTE_MS;
      if (names(line, highestMs)) namedMs = highestMs;
    }
    if (namedMs === undefined) return [];
    const time = new Date(wallMs).toISOString().slice(11, 16);
    return [{ ms, date: new Date(namedMs).toISOString().slice(0, 10), time }];
  });
}

test.each([
  ["America/New_York", "2027-03-14", "2027-11-07"],
  ["Europe/Dublin", "2027-03-28", "2027-10-31"], // winter is its daylight-saving time
  ["America/Santiago", "2027-04-04", "2027-09-05"], // skips midnight
  ["America/Havana", "2027-03-14", "2027-11-07"], // repeats midnight
  ["America/Nuuk", "2027-03-28", "2027-10-31"], // its gap ends at midnight
  ["Australia/Lord_Howe", "2027-04-04", "2027-10-03"], // moves by half an hour
  ["Antarctica/Troll", "2027-03-28", "2027-10-31"], // moves by two hours
  ["Pacific/Chatham", "2027-04-04", "2027-09-26"], // changes at 02:45
  ["Pacific/Kiritimati", "2027-01-01", "2028-02-29"],
  ["Asia/Kathmandu", "2027-01-01", "2027-03-01"],
])("slots in %s are those seen by watching its clock", (zone, ...dates) => {
  const clock = wallClock(zone);
  for (const date of dates) {
    const fromMs = Date.parse(date) - 2 * DAY_MS;
    const untilMs = fromMs + 4 * DAY_MS;
    const readings = Array.from({ length: (untilMs - fromMs) / MINUTE_MS }, (_, minute) => {
      const ms = fromMs + minute * MINUTE_MS;
      return { ms, wallMs: clock(ms) };
    });
    const property = fc.property(cronLine, (line) => {
      const actual = schedule(line.text, zone);
      const found = [...actual.between(fromMs, untilMs)];
      expect(found.map(({ ms, date, time }) => ({ ms, date, time }))).toEqual(
        oracle(line, readings),
      );

      // A sample of the slots, and always the first after the clocks change.
      found.forEach((slot, index) => {
        const before = found[index - 1];
        const changed = before?.iso.slice(19) !== slot.iso.slice(19);
        if (!before || (!changed && index % Math.ceil(found.length / 10) > 0)) return;
        expect([actual.latest(slot.ms), actual.next(slot.ms - 1), actual.next(before.ms)]).toEqual([
          slot,
          slot,
          slot,
        ]);
        expect(actual.latest(slot.ms - 1)).toEqual(before);
      });
    });
    fc.assert(property, { seed: Date.parse(date) / DAY_MS, numRuns: 10, endOnFailure: true });
  }
});

test.each([
  ["30 2 * * *", "2027-03-14", "2027-03-14T03:00:00-04:00"],
  ["30 1 * * *", "2027-03-14", "2027-03-14T01:30:00-05:00"],
  ["30 2 * * *", "2027-11-07", "2027-11-07T02:30:00-05:00"],
  ["30 1 * * *", "2027-11-07", "2027-11-07T01:30:00-04:00"],
])("%s in New York runs once on %s", (text, date, iso) => {
  const found = slots(text, "America/New_York", `${date}T00:00Z`, `${date}T23:59Z`);
  expect(found.map((slot) => slot.iso)).toEqual([iso]);
});

test("from inside a repeated hour, its slot does not come up again", () => {
  const nightly = schedule("30 1 * * *", "America/New_York");
  const ms = Date.parse("2027-11-07T01:10:00-05:00");
  expect(nightly.latest(ms).iso).toBe("2027-11-07T01:30:00-04:00");
  expect(nightly.next(ms).iso).toBe("2027-11-08T01:30:00-05:00");
});

test.each([
  ["30 23 * * *", "2027-03-27"],
  ["0 * * * *", "2027-03-28"],
])("where a gap ends at midnight, %s has the date %s from either side", (text, date) => {
  const ms = Date.parse("2027-03-28T00:00:00-01:00");
  const nuuk = schedule(text, "America/Nuuk");
  expect([nuuk.next(ms - 1), nuuk.latest(ms)]).toMatchObject([
    { ms, date },
    { ms, date },
  ]);
});

test("a rare slot is found years away", () => {
  const leap = schedule("0 12 29 2 *", "UTC");
  expect(leap.latest(Date.parse("2027-06-01")).date).toBe("2024-02-29");
  expect(leap.next(Date.parse("2096-06-01")).date).toBe("2104-02-29");
});

test("a range holds its start and not its end", () => {
  const found = slots("@daily", "UTC", "2027-01-01", "2027-01-03");
  expect(found.map(({ date }) => date)).toEqual(["2027-01-01", "2027-01-02"]);
  expect(slots("@daily", "UTC", "2027-01-01", "2027-01-01")).toEqual([]);
});

test.each([
  ["0 7 * * *", 2 * HOUR_MS],
  ["*/15 * * * *", 15 * MINUTE_MS],
])("a window of two hours on %s closes after %i ms", (text, openMs) => {
  const actual = schedule(text, "Europe/Berlin", 2 * HOUR_MS);
  const slot = actual.next(Date.parse("2027-01-01"));
  expect(actual.closesAt(slot) - slot.ms).toBe(openMs);
});

test("the key follows the line and the zone, but not the window or the spelling", () => {
  const { key } = schedule("@daily", "UTC");
  expect(schedule("0  0 * * *", "UTC", DAY_MS).key).toBe(key);
  expect(schedule("@daily", "Europe/Berlin").key).not.toBe(key);
  expect(schedule("@hourly", "UTC").key).not.toBe(key);
});
