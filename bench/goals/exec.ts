import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { SAMPLE_JOB } from "../../scripts/build/sample-rig.ts";
import type { Bench, Contestant } from "../harness/bench.ts";
import { emptyNode, SampleRig } from "../harness/rig.ts";
import type { Goal } from "../harness/table.ts";

const STEP = '  - exec: { command: ["true"] }\n';

export const exec: Goal = async (bench) => {
  const took = await bench.compare(21, {
    without: firing(bench, SAMPLE_JOB),
    with: firing(bench, SAMPLE_JOB.replace("steps:\n", `steps:\n${STEP}`)),
    node: emptyNode,
  });
  const work = "what a bubblewrap step adds";
  const ours = took.with.ms - took.without.ms;
  return [{ work, ours, against: "`node -e 0`", theirs: took.node.ms, most: 3 }];
};

function firing(bench: Bench, job: string): Contestant {
  const rig = new SampleRig(bench, { note: job });
  appendFileSync(join(rig.folder, "rig.yaml"), "sandbox: { type: bubblewrap }\n");
  return () => {
    const command = rig.fire();
    return { ...command, env: { ...command.env, PATH: process.env.PATH ?? "" } };
  };
}
