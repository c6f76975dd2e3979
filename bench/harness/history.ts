import { systemClock } from "../../src/core/clock.ts";
import type { RunRecord } from "../../src/core/run.ts";
import { runId } from "../../src/schedule/slot.ts";
import { localDisk } from "../../src/store/disk.ts";
import { recordOutcome } from "../../src/store/outcomes.ts";
import { Root } from "../../src/store/root.ts";
import { HOUR_MS, START_MS } from "./rig.ts";

/** Commits `count` hourly runs of the job "note" through the real store, ending at START_MS. */
export function addHistory(dir: string, count: number): void {
  const disk = localDisk({ durable: false });
  const root = new Root({
    disk,
    clock: systemClock(),
    dir,
    rig: "sample",
    gitCommit: null,
  }).claim();
  for (let hoursAgo = count - 1; hoursAgo >= 0; hoursAgo--) {
    const slot = new Date(START_MS - hoursAgo * HOUR_MS).toISOString().replace(".000Z", "+00:00");
    const run: RunRecord = {
      id: runId("note", { iso: slot }),
      job: "note",
      slot,
      outcome: "committed",
      reason: null,
      attempts: 1,
      usage: { input: 20, output: 10, cost: 0 },
      files: [],
    };
    recordOutcome(root, { run, replaces: undefined });
  }
}
