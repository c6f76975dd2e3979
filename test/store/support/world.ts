// The work that faults are injected into, and the judge of what they leave behind.
import assert from "node:assert/strict";
import { virtualClock } from "../../../src/core/clock.ts";
import type { Disk } from "../../../src/core/disk.ts";
import { sha256 } from "../../../src/core/hash.ts";
import { NO_USAGE, type RunRecord } from "../../../src/core/run.ts";
import { settle } from "../../../src/store/finish.ts";
import type { Folder } from "../../../src/store/folder.ts";
import { journalWriter, readJournal } from "../../../src/store/journal.ts";
import { type LedgerRecord, readRecord, recordPath } from "../../../src/store/ledger.ts";
import { listTray } from "../../../src/store/outbox.ts";
import { recordOutcome } from "../../../src/store/outcomes.ts";
import { Root } from "../../../src/store/root.ts";
import { readRun } from "../../../src/store/runs.ts";
import { plantSeeds } from "../../../src/store/seeds.ts";
import type { Change } from "../../../src/store/stage.ts";
import { observeState } from "../../../src/store/state.ts";
import { readVersion } from "../../../src/store/versions.ts";
import { NO_LUCK } from "./faults.ts";
import { SimulatedDisk } from "./simulated-disk.ts";

const SEEDS = { count: "0", "log.md": "start\n", "flags/up": "up" };
const SLOT = "2027-03-01T07:00:00+00:00";

export const runId = (job: string) => `${job}/2027-03-01T0700+0000`;

let processes = 0;

/** The root as one process sees it. The same `name` makes the same choices. */
export function openRoot(disk: Disk, name = `process${++processes}`) {
  let names = 0;
  const uniqueName = () => `${name}.${++names}`;
  const clock = virtualClock(Date.parse(SLOT));
  return new Root({ disk, clock, dir: "/root", rig: "test", gitCommit: null, uniqueName });
}

/** A disk at rest on which these jobs have run. */
export function diskAfter(...jobs: string[]) {
  const disk = new SimulatedDisk();
  for (const job of jobs) runJob(openRoot(disk), job);
  return disk.afterPowerCut({ ...NO_LUCK, keepsName: () => true });
}

/** A flag comes and goes with the same content, so that a late deletion would find its hash. */
function changesOf(job: string, count: number): Change[] {
  const flag = "state/flags/up";
  return [
    { kind: "write", path: "state/count", content: `${count + 1}` },
    { kind: "append", path: "state/log.md", content: `${job} saw ${count}\n` },
    count % 2 ? { kind: "write", path: flag, content: "up" } : { kind: "delete", path: flag },
    { kind: "write", path: `state/notes/${job}/note.md`, content: job },
  ];
}

/** What its callers have been told is safe: `JOB answered` and `JOB`. */
export type Promises = Set<string>;

/** Uses the store as the engine does for one slot of a job. */
export function runJob(root: Root, job: string, promises: Promises = new Set(), checks = true) {
  const id = runId(job);
  const seeds = Object.entries(SEEDS).map(([path, text]) => ({
    path,
    read: () => Buffer.from(text),
  }));
  settle(root.claim());
  plantSeeds(root, seeds);

  const journal = journalWriter(root, id);
  journal.note({ type: "attempt", number: 1 });
  journal.write({ type: "result", place: "ask", key: job, value: "paid for" }, true);
  promises.add(`${job} answered`);
  journal.write({ type: "message", to: "chat", text: job });
  journal.close();

  const summary = { id, job, slot: SLOT, reason: null, attempts: 1, usage: NO_USAGE, files: [] };
  const run: RunRecord = { ...summary, outcome: "committed" };
  for (let attempt = 0; attempt < 20; attempt++) {
    settle(root);
    const { bytes, seen } = observeState(root, "count");
    const { kind } = recordOutcome(root, {
      run,
      replaces: undefined,
      observations: checks ? [seen] : [],
      changes: () => changesOf(job, Number(bytes)),
      messages: [{ to: "chat", text: job }],
    });
    if (kind === "recorded") return void promises.add(job);
  }
  assert.fail(`${job} never commits`);
}

export function filesUnder(root: Folder, folder: string): Record<string, string> {
  const entries = root.list(folder).flatMap(({ name, kind }) => {
    const path = `${folder}/${name}`;
    if (kind === "folder") return Object.entries(filesUnder(root, path));
    return [[path, String(root.read(path))]];
  });
  return Object.fromEntries(entries);
}

/** The state after these jobs have run one at a time, worked out without the store. */
export function serialState(jobs: string[]) {
  const state = new Map(Object.entries(SEEDS).map(([path, text]) => [`state/${path}`, text]));
  for (const change of jobs.flatMap(changesOf)) {
    const kept = change.kind === "append" ? state.get(change.path) : "";
    if (change.kind === "delete") state.delete(change.path);
    else state.set(change.path, `${kept}${String(change.content)}`);
  }
  return Object.fromEntries(state);
}

/** Recovers as a new process would, checks every promise, and gives the jobs in commit order. */
export function recoverAndCheck(disk: Disk, promises: Promises) {
  const root = openRoot(disk);
  const records = Array.from({ length: settle(root) }, (_, index) => checkRecord(root, index + 1));
  const jobs = records.flatMap(({ run }) => run?.split("/")[0] ?? []);
  assert.equal(new Set(jobs).size, jobs.length, "a run committed twice");
  assert.equal(records.length - jobs.length, Math.min(records.length, 1), "seeded twice");
  assert.deepEqual(filesUnder(root, "state"), records.length > 0 ? serialState(jobs) : {});
  assert.deepEqual(filesUnder(root, "conflicts"), {});

  const messages = listTray(root, "outbox").map(({ letter }) => letter.text);
  assert.deepEqual(messages, jobs);
  assert.deepEqual(root.names("jobs"), jobs.map((job) => `${job}.json`).sort());
  for (const job of new Set([...jobs, ...root.names("runs")])) {
    assert.equal(readRun(root, runId(job))?.outcome, jobs.includes(job) ? "committed" : undefined);
    assert.deepEqual(readJournal(root, runId(job)).damage, []);
  }
  for (const promise of promises) {
    const [job, answered] = promise.split(" ");
    const kept = answered
      ? readJournal(root, runId(job)).entries.some(({ type }) => type === "result")
      : jobs.includes(job);
    assert.ok(kept, `"${promise}" was acknowledged, and is lost`);
  }
  return jobs;
}

function checkRecord(root: Root, number: number): LedgerRecord {
  const record = readRecord(root, number);
  assert.ok(record, `record ${number} is lost`);
  assert.equal(record.previous, root.hash(recordPath(number - 1)));
  for (const { path, after } of record.changes) {
    if (!path.startsWith("state/") || after === null) continue;
    assert.equal(sha256(readVersion(root, after) ?? "lost"), after, `a version of ${path} is lost`);
  }
  return record;
}

/** Running the jobs again must end as if nothing had happened, with nothing left in staging/. */
export function resumeAndCheck(disk: Disk, jobs: string[]) {
  const promises: Promises = new Set();
  for (const job of [...jobs, "later"]) runJob(openRoot(disk), job, promises);
  recoverAndCheck(disk, promises);
  assert.deepEqual(openRoot(disk).names("staging"), []);
}
