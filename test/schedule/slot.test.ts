import fc from "fast-check";
import { expect, test } from "vitest";
import { MINUTE_MS } from "../../src/core/duration.ts";
import { parseInstant, runId, shiftDate, slotAt } from "../../src/schedule/slot.ts";
import { zoneNames } from "../../src/schedule/zone.ts";

test("a run's id is its job and its local time", () => {
  const ms = Date.parse("2027-03-01T06:00Z");
  expect(runId("reply", slotAt("Europe/Berlin", ms))).toBe("reply/2027-03-01T0700+0100");
  expect(runId("a.b", slotAt("America/St_Johns", ms))).toBe("a.b/2027-03-01T0230-0330");
  expect(runId("x", slotAt("UTC", ms))).toBe("x/2027-03-01T0600+0000");
});

test("a slot is read back from its ISO form and from its run's id", () => {
  const instant = fc.integer({ min: 26e6, max: 36e6 }).map((minutes) => minutes * MINUTE_MS);
  const property = fc.property(fc.constantFrom(...zoneNames()), instant, (zone, ms) => {
    const slot = slotAt(zone, ms);
    expect(slot.ms).toBe(ms);
    expect(parseInstant(slot.iso, "UTC")).toBe(ms);
    expect(parseInstant(runId("x", slot).slice("x/".length), "UTC")).toBe(ms);
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});

test.each([
  ["2027-07-01", "2027-07-01T00:00+02:00"],
  ["2027-01-01 07:30", "2027-01-01T07:30+01:00"],
  ["2027-01-01t07:30:15.5z", "2027-01-01T07:30:15.500Z"],
  ["2027-03-28T02:30", "2027-03-28T03:00+02:00"],
  ["2027-10-31T02:30", "2027-10-31T02:30+02:00"],
])("%s in Berlin is %s", (text, iso) => {
  expect(parseInstant(text, "Europe/Berlin")).toBe(Date.parse(iso));
});

test.each(["", "today", "2027-02-30", "2027-01-01T24:00", "2027-01-01T07:00+99:99", "1/2/2027"])(
  "%j is no instant",
  (text) => expect(parseInstant(text, "UTC")).toBeUndefined(),
);

test("dates shift across months and leap days", () => {
  expect(shiftDate("2028-03-01", -1)).toBe("2028-02-29");
  expect(shiftDate("2027-12-31", 1)).toBe("2028-01-01");
});
