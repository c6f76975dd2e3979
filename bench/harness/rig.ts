import { EXECUTABLE } from "../../scripts/build/files.ts";
import { SAMPLE_JOB, writeSampleRig } from "../../scripts/build/sample-rig.ts";
import type { Bench, Command } from "./bench.ts";

export const HOUR_MS = 3_600_000;
/** The slot before a rig's first. */
export const START_MS = Date.parse("2027-01-04T00:00:00Z");

/** An hourly rig with a root of its own, and a clock that moves only when told to. */
export class SampleRig {
  readonly root: string;
  readonly folder: string;
  private slotMs = START_MS;

  constructor(
    bench: Bench,
    jobs: Record<string, string> = { note: SAMPLE_JOB },
    url = bench.model.url,
  ) {
    this.folder = bench.newFolder();
    this.root = bench.newFolder();
    writeSampleRig(this.folder, url, jobs);
  }

  command(words: string[], requests = 0, lateMs = 10_000): Command {
    const args = [EXECUTABLE, ...words, "--rig", this.folder, "--root", this.root];
    return { args, requests, env: { CRONRIG_NOW: new Date(this.slotMs + lateMs).toISOString() } };
  }

  /** Fires the job "note" in the next slot. */
  fire(requests = 1): Command {
    this.slotMs += HOUR_MS;
    return this.command(["fire", "note"], requests);
  }
}

/** "note" and further jobs, each with a schedule and files of its own. */
export function manyJobs(count: number): Record<string, string> {
  const jobs: Record<string, string> = { note: SAMPLE_JOB };
  for (let index = 1; index < count; index++) {
    const schedule = `${index % 60} ${index % 24} * * *`;
    const text = SAMPLE_JOB.replace("0 * * * *", schedule).replaceAll("notes/", `notes${index}/`);
    jobs[`note${index}`] = text;
  }
  return jobs;
}

/** A rig whose job asks `count` times, and writes the last answer. */
export function rigOfSteps(bench: Bench, count: number): SampleRig {
  const earlier = "  - ask: { prompt: note, schema: note }\n".repeat(count - 1);
  return new SampleRig(bench, { note: SAMPLE_JOB.replace("steps:\n", `steps:\n${earlier}`) });
}

export const emptyNode = (): Command => ({ args: ["-e", "0"], requests: 0 });
