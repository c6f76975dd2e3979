import { execa } from "execa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseCron } from "../../src/schedule/cron.ts";
import { gapsOf } from "../../src/schedule/gaps.ts";
import { Schedule } from "../../src/schedule/schedule.ts";
import { calendarLines, gapLines } from "../../src/units/calendar.ts";

const ZONES = [
  "UTC",
  "America/New_York",
  "Europe/Berlin",
  "Europe/Dublin",
  "America/Santiago",
  "America/Havana",
  "America/Nuuk",
  "Australia/Lord_Howe",
  "Pacific/Chatham",
  "Asia/Kathmandu",
  "Africa/Cairo",
];
const FIRINGS = 40;
const HOUR_MS = 3_600_000;

function field(first: number, last: number, names: string[] = []) {
  const value = fc.integer({ min: first, max: last });
  const range = fc.tuple(value, value).map((ends) => ends.sort((a, b) => a - b).join("-"));
  const step = fc.integer({ min: 2, max: last - first });
  return fc.oneof(
    { arbitrary: fc.constant("*"), weight: 3 },
    value.map(String),
    range,
    step.map((by) => `*/${by}`),
    fc.tuple(range, step).map(([span, by]) => `${span}/${by}`),
    fc.array(value, { minLength: 2, maxLength: 4 }).map((values) => values.join(",")),
    fc.constantFrom("*", ...names),
  );
}

const lines = fc
  .tuple(
    field(0, 59),
    field(0, 23, ["0", "1", "2", "23"]),
    field(1, 31),
    field(1, 12, ["mar", "jan-apr", "sep,oct"]),
    field(0, 7, ["sun", "mon-fri", "5-7"]),
  )
  .map((fields) => fields.join(" "));

/** The next firings of each line, as systemd itself works them out. */
async function firings(calendars: string[], fromMs: number) {
  const flags = [`--base-time=@${fromMs / 1000}`, `--iterations=${FIRINGS}`];
  const { stdout } = await execa("systemd-analyze", ["calendar", ...flags, ...calendars], {
    env: { TZ: "UTC" },
  });
  return stdout
    .split("\n\n")
    .map((block) =>
      [...block.matchAll(/(?:Next elapse|Iter\S* #\d+): \w+ (\S+) (\S+) UTC/g)].map(
        ([, date, time]) => Date.parse(`${date}T${time}Z`),
      ),
    );
}

function parses(line: string) {
  try {
    return Boolean(parseCron(line));
  } catch {
    return false;
  }
}

test("systemd fires at every slot, and otherwise only at the end of a gap", async () => {
  const start = fc.tuple(
    fc.constantFrom(...ZONES),
    fc.nat(4),
    fc.oneof(fc.constant(0), fc.nat(364)),
  );
  let inGaps = 0;
  const property = fc.asyncProperty(
    lines.filter(parses),
    start,
    async (line, [zone, year, day]) => {
      const cron = parseCron(line);
      // Half of the cases begin just before the clocks go forward.
      const nearMs = gapsOf(zone)[year]?.fromWallMs ?? Date.UTC(2027 + year, 0);
      const fromMs = nearMs + (day * 24 - 30) * HOUR_MS;
      const [exact, extra] = [calendarLines(cron, zone), gapLines(cron, zone)];
      const lists = await firings([...exact, ...extra], fromMs);
      const untilMs = Math.min(
        ...lists.map((list) => list[FIRINGS - 1] ?? Infinity),
        Date.UTC(2037, 0),
      );
      const within = (some: number[][]) => new Set(some.flat().filter((ms) => ms < untilMs));

      const slots = [...new Schedule(cron, zone, HOUR_MS).between(fromMs + 1, untilMs)].map(
        ({ ms }) => ms,
      );
      const [all, regular] = [within(lists), within(lists.slice(0, exact.length))];
      expect(slots.filter((ms) => !all.has(ms))).toEqual([]);
      expect([...regular].filter((ms) => !slots.includes(ms))).toEqual([]);
      inGaps += slots.filter((ms) => !regular.has(ms)).length;
    },
  );
  await fc.assert(property, { seed: 2027, numRuns: 600 });
  expect(inGaps).toBeGreaterThan(20);
});
