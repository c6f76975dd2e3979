import { expect, test } from "vitest";
import { answer } from "../support/model-server.ts";
import { makeRig } from "../support/rig.ts";
import { at } from "../support/talking-rig.ts";
import { ask, job, served } from "./support.ts";

test("a server that reports no use at all is charged the worst case", async () => {
  const free = answer({ text: "fine" }, { usage: { input: 0, output: 0 } });
  const budget = { tokens_per_day: 12_000 };
  const rig = await served(() => free, { "jobs/a.yaml": job([ask("first")]) }, { budget });
  expect((await rig.json("run a", at("01T07:00"))).usage.output).toBe(8192);
  expect((await rig.json("run a", at("01T07:01"))).reason).toContain("budget.tokens_per_day");
});

test("the worst case counts the prompt of a job with no slot in the rehearsed days", async () => {
  const question = ask("first", { text: "{{big.text}}", max_tokens: 100, repairs: 0 });
  const rig = makeRig({
    "seeds/big.md": "word ".repeat(10_000),
    "jobs/a.yaml": job([{ id: "big", read: { path: "big.md" } }, question], {
      schedule: "0 7 20 * *",
    }),
    "jobs/quiet.yaml": job([{ skip: "nothing new" }, ask("first")]),
  });
  const week = await rig.json("rehearse --days 7", at("01T06:00"));
  const month = await rig.json("rehearse --days 31", at("01T06:00"));
  expect(week.jobs[0].worst_month.input).toBeGreaterThan(10_000);
  expect(week.worst_month).toEqual(month.worst_month);
  expect(week.unmeasured).toEqual(["quiet"]);
});
