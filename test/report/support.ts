import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { JobSettings } from "../../src/check/job.ts";
import { virtualClock } from "../../src/core/clock.ts";
import { HOUR_MS } from "../../src/core/duration.ts";
import type { CallEntry, JournalEntry, RunRecord } from "../../src/core/run.ts";
import { type ReportInput, writeReport } from "../../src/report/report.ts";
import { Problems } from "../../src/rig/problems.ts";
import { loadRig } from "../../src/rig/rig.ts";
import { parseCron } from "../../src/schedule/cron.ts";
import { Schedule } from "../../src/schedule/schedule.ts";
import { runId } from "../../src/schedule/slot.ts";
import { localDisk } from "../../src/store/disk.ts";
import { journalWriter, tally } from "../../src/store/journal.ts";
import { recordOutcome } from "../../src/store/outcomes.ts";
import { Root } from "../../src/store/root.ts";
import type { Change } from "../../src/store/stage.ts";

const RIG = `
name: harbour
timezone: UTC
models: { default: { api: offline } }
budget: { cost_per_day: 1, cost_per_month: 20 }
`;

type RunParts = Partial<RunRecord> & { changes?: Change[]; journal?: JournalEntry[] };

/** A rig and a real, empty root, at noon on Sunday 14 March 2027. */
export function harbour(disk = localDisk({ durable: false })) {
  const dir = mkdtempSync(join(tmpdir(), "cronrig-report-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  writeFileSync(join(dir, "rig.yaml"), RIG);
  const rig = loadRig(dir, undefined, new Problems());
  const clock = virtualClock(Date.parse("2027-03-14T12:00Z"));
  const root = new Root({ disk, clock, dir: join(dir, "root"), rig: rig.name, gitCommit: null });

  function job(name: string, cron?: string, zone = "UTC"): JobSettings {
    const [family = "", variant = null] = name.split(".");
    return {
      name,
      family,
      variant,
      description: undefined,
      zone,
      schedule: cron === undefined ? undefined : new Schedule(parseCron(cron), zone, HOUR_MS),
      enabled: true,
      windowMs: HOUR_MS,
      timeoutMs: HOUR_MS,
      retry: { attempts: 1, backoffMs: 0 },
      after: [],
      vars: {},
      model: undefined,
      place: rig.place,
    };
  }

  /** Records a run whose slot is `time`, such as `03-14T07:00`. */
  function record(job: string, time: string, parts: RunParts = {}): RunRecord {
    const { changes = [], journal = [], ...fields } = parts;
    const slot = fields.slot ?? `2027-${time}:00+00:00`;
    const id = runId(job, { iso: slot });
    const writer = journalWriter(root.claim(), id);
    for (const entry of journal) writer.write(entry);
    writer.close();
    const run: RunRecord = {
      id,
      job,
      slot,
      outcome: "committed",
      reason: null,
      files: changes.map(({ path }) => path.slice("state/".length)),
      decisions: journal.filter((entry) => entry.type === "decision"),
      ...tally(journal),
      ...fields,
    };
    const result = recordOutcome(root, { run, replaces: undefined, changes: () => changes });
    if (result.kind !== "recorded") throw new Error(result.what);
    return result.run;
  }

  function report(input: Partial<ReportInput> = {}): string {
    return readFileSync(writeReport({ rig, root, jobs: [], attention: [], ...input }), "utf8");
  }

  return { rig, root, job, record, report };
}

export function call(place: string, fields: Partial<CallEntry>): CallEntry {
  const usage = { input: 1000, output: 200, cost: 0.25 };
  const request = { key: "", model: "default", system: undefined, turns: [] };
  return { type: "call", place, text: "", usage, ...request, ...fields };
}

export function write(path: string, content: string): Change {
  return { kind: "write", path: `state/${path}`, content };
}

export function append(path: string, content: string): Change {
  return { kind: "append", path: `state/${path}`, content };
}
