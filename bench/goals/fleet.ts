import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { startCluster } from "../../test/real/support/slurm.ts";
import type { Command } from "../harness/bench.ts";
import { emptyNode, SampleRig } from "../harness/rig.ts";
import type { Goal } from "../harness/table.ts";

const TASKS = `steps:
  - each:
      items: [1, 2, 3, 4, 5, 6, 7, 8]
      parallel: 8
      steps:
        - exec: { command: [sleep, 10] }
`;
const [RUNNERS, RUNS_EACH] = [4, 50];

/** Each node has room for two tasks. */
export const fleet: Goal = async (bench) => {
  if (process.getuid?.() !== 0 || !existsSync("/usr/sbin/slurmctld")) {
    console.error("Left out: it needs root, and what .ci/install/slurm.sh installs.");
    return [];
  }
  const cluster = await startCluster();
  async function wallMsOn(partition: string): Promise<number> {
    const rig = new SampleRig(bench, { note: TASKS });
    const setting = `\nsandbox: { type: slurm, partition: ${partition} }\n`;
    appendFileSync(join(rig.folder, "rig.yaml"), setting);
    return (await bench.run({ ...rig.command(["run", "note"]), env: cluster.env })).wallMs;
  }
  try {
    const [ours, theirs] = [await wallMsOn("agents"), await wallMsOn("single")];
    const work = "Eight 10 s tasks on two nodes (wall time)";
    return [{ work, ours, against: "one node", theirs, most: 0.6 }];
  } finally {
    await cluster.stop();
  }
};

/** Whole runs of one step, each a process of its own, as from timers. */
export const commits: Goal = async (bench) => {
  const names = Array.from({ length: RUNNERS }, (_, index) => `job${index}`);
  const jobOf = (name: string): string =>
    `files: { write: [${name}.md] }\nsteps:\n  - write: { path: ${name}.md, text: "{{run}}" }\n`;
  const rig = new SampleRig(bench, Object.fromEntries(names.map((name) => [name, jobOf(name)])));

  async function msEach(command: (name: string) => Command): Promise<number> {
    const startMs = performance.now();
    const runners = names.map(async (name) => {
      for (let run = 0; run < RUNS_EACH; run++) await bench.run(command(name));
    });
    await Promise.all(runners);
    return (performance.now() - startMs) / (RUNNERS * RUNS_EACH);
  }
  const ours = await msEach((name) => ({ ...rig.command(["run", name]), env: {} }));
  const work = "A commit on one root, four runners at once (wall time)";
  return [{ work, ours, against: "empty Node", theirs: await msEach(emptyNode) }];
};
