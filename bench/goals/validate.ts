import { emptyNode, manyJobs, SampleRig } from "../harness/rig.ts";
import type { Goal } from "../harness/table.ts";

export const validate: Goal = async (bench) => {
  const rig = new SampleRig(bench, manyJobs(500));
  const { ours, node } = await bench.compare(9, {
    ours: () => rig.command(["validate"]),
    node: emptyNode,
  });
  const work = "`validate`, 500 jobs";
  return [{ work, ours: ours.ms, against: "`node -e 0`", theirs: node.ms, most: 20 }];
};
