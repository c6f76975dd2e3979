import { writeFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { UsageError } from "../../src/core/errors.ts";
import { writeReport } from "../../src/report/report.ts";
import { shiftDate } from "../../src/schedule/slot.ts";
import { commit } from "../../src/store/commit.ts";
import { headChange } from "../../src/store/heads.ts";
import { markOpen } from "../../src/store/open-runs.ts";
import { outcomePath } from "../../src/store/run-paths.ts";
import { SpendLog } from "../../src/store/spend.ts";
import { append, call, harbour, write } from "./support.ts";

test("a root that does not exist yet gives a short report", () => {
  const { rig, root, report } = harbour();
  expect(report()).toBe(
    "# Report for harbour\n\n14 days up to 2027-03-14 12:00, UTC.\n" +
      "No job ran. `cronrig next` says when each is due.\n\n## Needs attention\n\nNothing.\n",
  );
  const path = writeReport({ rig, root, jobs: [], attention: [], name: "week" });
  expect(path).toBe(root.path("reports/week.md"));
  expect(() => report({ days: 0 })).toThrow(UsageError);
});

test("a week with something for every section", async () => {
  const { root, job, record, report } = harbour();
  const letter = "The ferry was late again, so I walked the long way round by the old salt sheds.";
  record("weekly", "03-08T18:00", { changes: [write("world.json", '{\n  "tide": "low"\n}\n')] });
  record("retired", "03-09T07:00", { outcome: "failed", reason: "402: no credit left" });
  record("diary.warm", "03-12T07:00", {
    outcome: "failed",
    reason: "the answer was not JSON",
    journal: [call("entry", { text: "Certainly! Here it is.", problem: "it is not JSON" })],
  });
  record("diary.warm", "03-13T07:00", {
    changes: [
      write("world.json", '{\n  "tide": "high"\n}\n'),
      append("log.md", `${letter} Rain.\n`),
    ],
    journal: [
      call("entry", { value: { mood: "calm", letter } }),
      { type: "decision", place: "verdict", approved: true, reason: "It follows.", proposal: 1 },
    ],
  });
  record("diary.dry", "03-13T07:00", {
    journal: [
      call("entry", { value: { mood: "flat", letter: "港は静かだった。" } }),
      {
        type: "decision",
        place: "verdict",
        approved: false,
        reason: "The boat sank on Monday.",
        proposal: { boats: ["Petrel"] },
      },
    ],
  });
  for (const time of ["09:00", "09:05", "10:00", "10:05", "11:00"]) {
    record("watch", `03-14T${time}`, { outcome: time === "10:05" ? "blocked" : "skipped" });
  }
  const log = new SpendLog(root, "2027-03");
  log.append({ id: "1", date: "2027-03-12", tokens: 1200, cost: 0.25 });
  log.append({ id: "2", date: "2027-03-13", tokens: 2400, cost: 0.5 });
  log.close(0);

  const jobs = [
    job("diary.warm", "0 7 * * *"),
    job("diary.dry", "0 7 * * *"),
    job("watch", "*/5 * * * *"),
    job("weekly", "0 18 * * 1"),
    job("tidy"),
  ];
  const text = report({ jobs, days: 7, attention: ["the secret OPENAI_API_KEY is not set"] });
  expect(text.split("\n").filter((line) => line.length > 80)).toEqual([]);
  await expect(text).toMatchFileSnapshot("week.md.snap");
});

test("slots that a dead timer never recorded are missed, and an open run is shown", () => {
  const { root, job, report } = harbour();
  const daily = job("daily", "0 7 * * *");
  const slots = { schedule: daily.schedule!.key, fromMs: Date.parse("2027-03-11T00:00Z") };
  commit(root.claim(), () => ({ cause: "schedule", changes: [headChange("daily", { slots })] }));
  markOpen(root, { id: "daily/2027-03-11T0700+0000", job: "daily", slot: "2027-03-11T07:00:00Z" });
  const text = report({ jobs: [daily], days: 5 });
  expect(text).toContain("daily   ·  I  M  M  M\n");
  expect(text).toContain("**3 runs missed**");
  expect(report({ jobs: [{ ...daily, enabled: false }] })).not.toContain("missed");
});

test("a job whose zone is already in tomorrow shows that run", () => {
  const { job, record, report } = harbour();
  record("east", "", { slot: "2027-03-15T01:00:00+14:00" });
  const jobs = [job("east", "0 1 * * *", "Pacific/Kiritimati")];
  expect(report({ jobs, days: 1 })).toContain("      14 15\neast   ·  ✓\n");
});

test("a damaged record is named, and the rest is still reported", () => {
  const { root, record, report } = harbour();
  const { id } = record("a", "03-12T07:00");
  record("a", "03-13T07:00");
  writeFileSync(root.path(outcomePath(id)), "{");
  expect(report()).toMatch(/1 run: 1 committed[^]*### Now[^]*damaged/);
});

test("sections are capped, and a frequent job leaves room for a rare one", () => {
  const { record, report } = harbour();
  record("rare", "03-02T07:00", { changes: [write("rare.md", "seldom\n")] });
  for (let minute = 10; minute < 50; minute++) {
    record("often", `03-14T07:${minute}`, {
      changes: [write("n", `${minute}\n`.repeat(500))],
      journal: [call("a", { text: "prose ".repeat(9000), problem: "not JSON" })],
    });
  }
  const text = report({ attention: Array.from({ length: 25 }, (_, index) => `problem ${index}`) });
  expect(text).toContain("+seldom");
  expect(text.match(/(?<=_Left out: ).*(?=\._)/g)).toEqual([
    "5 problems",
    "33 other changes",
    "35 other malformed answers",
  ]);
  expect(text.length).toBeLessThan(20_000);
});

test("history before the span is never read", () => {
  const { root, record, report } = harbour();
  record("a", "03-14T07:00", { changes: [write("x", "1")] });
  const spies = [vi.spyOn(root, "read"), vi.spyOn(root, "list")];
  const reads = () => {
    for (const spy of spies) spy.mockClear();
    report();
    return spies.map((spy) => spy.mock.calls.map(([path]) => path));
  };
  const young = reads();
  for (let day = 14; day < 50; day++) {
    record("a", `${shiftDate("2027-03-14", -day).slice(5)}T07:00`);
  }
  expect(reads()).toEqual(young);
  expect(report({ days: 365 })).toContain("37 runs: 37 committed");
});
