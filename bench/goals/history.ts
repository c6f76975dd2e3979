import { addHistory } from "../harness/history.ts";
import { SampleRig } from "../harness/rig.ts";
import type { Goal } from "../harness/table.ts";

export const history: Goal = async (bench) => {
  const [fresh, old] = [new SampleRig(bench), new SampleRig(bench)];
  addHistory(old.root, 100_000);
  const took = await bench.compare(21, {
    fireFresh: () => fresh.fire(),
    fireOld: () => old.fire(),
    statusFresh: () => fresh.command(["status"]),
    statusOld: () => old.command(["status"]),
  });
  const goal = { against: "a fresh root", most: 1.2 };
  return [
    { ...goal, work: "`fire`, 100,000 runs", ours: took.fireOld.ms, theirs: took.fireFresh.ms },
    {
      ...goal,
      work: "`status`, 100,000 runs",
      ours: took.statusOld.ms,
      theirs: took.statusFresh.ms,
    },
  ];
};
