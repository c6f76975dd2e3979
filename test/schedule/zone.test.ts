import { afterEach, expect, test, vi } from "vitest";
import { findZone, offsetMs, zoneNames } from "../../src/schedule/zone.ts";
import { wallClock } from "./support.ts";

const SEASONS = ["2027-01-15T12:00Z", "2027-07-15T12:00Z"].map(Date.parse);

afterEach(() => vi.unstubAllEnvs());

test("every zone has the offsets that Intl gives it", () => {
  const others = ["Asia/Kolkata", "Europe/Kyiv", "US/Eastern", "Etc/GMT+5", "Etc/GMT-14"];
  for (const zone of [...zoneNames(), ...others]) {
    expect(findZone(zone)).toBe(zone);
    expect(
      SEASONS.map((ms) => ms + offsetMs(zone, ms)),
      zone,
    ).toEqual(SEASONS.map(wallClock(zone)));
  }
});

test.each(["europe/berlin", "asia/kolkata", "atlantic/faroe", "utc", "etc/gmt"])(
  "%s is given a spelling that keeps its offsets",
  (name) => {
    const zone = findZone(name) ?? "";
    expect(zone).toMatch(/^[A-Z]/);
    expect(SEASONS.map((ms) => ms + offsetMs(zone, ms))).toEqual(SEASONS.map(wallClock(name)));
  },
);

test.each(["", "Berlin", "+02:00", "BST", "Mars/Olympus"])("%j is no zone", (name) => {
  expect(findZone(name)).toBeUndefined();
});

test.each(["Asia/Tokyo", undefined])("the process keeps its own TZ of %s", (own) => {
  vi.stubEnv("TZ", own);
  offsetMs(findZone("America/Nuuk") ?? "", own ? 1e12 : 2e12);
  expect(process.env.TZ).toBe(own);
});
