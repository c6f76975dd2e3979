import { addHistory } from "../harness/history.ts";
import { SampleRig } from "../harness/rig.ts";
import { type Goal, type Row, tenfold } from "../harness/table.ts";

/** The commands that read all history take time in step with it, and hardly more memory. */
export const scale: Goal = async (bench) => {
  const [small, large] = [new SampleRig(bench), new SampleRig(bench)];
  addHistory(small.root, 5000);
  addHistory(large.root, 50_000);
  const rows: Row[] = [];
  for (const words of [["verify"], ["report", "--days", "2100"]]) {
    const took = await bench.compare(3, {
      tenth: () => small.command(words),
      whole: () => large.command(words),
    });
    rows.push(...tenfold(words[0] ?? "", took));
  }
  return rows;
};
