import { describe, expect, test } from "vitest";
import { codeOf } from "../../src/core/errors.ts";
import {
  crashesInRecovery,
  freezes,
  kills,
  killsThenPowerLosses,
  powerLosses,
  schedules,
  troubles,
  TROUBLES,
} from "./support/campaigns.ts";
import { type Hook, report, SCALE } from "./support/faults.ts";

const CAMPAIGNS: Record<string, () => number> = {
  "a kill at every operation": kills,
  "a power cut at every operation": powerLosses,
  "a second crash at every operation of recovery": crashesInRecovery,
  "a kill, and a power cut during the next run": killsThenPowerLosses,
  "a writer frozen at every operation": freezes,
  "three writers in random turns": () => schedules(60 * SCALE),
};
for (const [name, trouble] of Object.entries(TROUBLES)) {
  CAMPAIGNS[`${name} at every operation`] = () => troubles(trouble);
}

test.each(Object.entries(CAMPAIGNS))(
  "only whole commits remain after %s",
  (name, campaign) => {
    const cases = campaign();
    report(`cases of ${name}`, cases);
    expect(cases).toBeGreaterThan(30);
  },
  60_000 * SCALE,
);

describe("the campaigns fail without", () => {
  test.each([
    ["staged files", "sync", /staging\/.*\/\d+$/],
    ["the record", "sync", /record$/],
    ["the journal", "sync", /jsonl$/],
    ["a commit's staging folder", "syncFolder", /staging\/./],
    ["staging/", "syncFolder", /staging$/],
    ["ledger/", "syncFolder", /ledger$/],
    ["a file's folder", "syncFolder", /outbox$/],
    ["a new folder's parent", "syncFolder", /notes$/],
  ])("the sync of %s", (_, method, place) => {
    const hook: Hook = (call) =>
      (call.method === method && place.test(call.path)) || call.proceed();
    expect(() => powerLosses({ hook })).toThrow(/crash before/);
  });

  test("the check of how much a write took", () => {
    const hook: Hook = (call) => {
      const result = call.proceed();
      return call.bytes?.length ?? result;
    };
    expect(() => troubles(TROUBLES["a short write"], { hook })).toThrow(/^trouble from/);
  });

  test("the check that what a run read still holds", () => {
    expect(() => schedules(60, { unchecked: true })).toThrow(/state\/count/);
  });

  test("the check that a record's number was free", () => {
    const hook: Hook = (call) => {
      try {
        return call.proceed();
      } catch (error) {
        if (call.method !== "link" || codeOf(error) === undefined) throw error;
      }
    };
    expect(() => freezes({ hook })).toThrow(/^frozen after/);
  });
});
