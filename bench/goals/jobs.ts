import { manyJobs, SampleRig } from "../harness/rig.ts";
import type { Goal } from "../harness/table.ts";

export const jobs: Goal = async (bench) => {
  const [small, large] = [new SampleRig(bench), new SampleRig(bench, manyJobs(500))];
  const { one, many } = await bench.compare(21, {
    one: () => small.fire(),
    many: () => large.fire(),
  });
  return [
    { work: "`fire`, 500 jobs", ours: many.ms, against: "one job", theirs: one.ms, most: 1.2 },
  ];
};
