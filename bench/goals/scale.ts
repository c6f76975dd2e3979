import { addHistory } from "../harness/history.ts";
import { SampleRig } from "../harness/rig.ts";
import type { Goal, Row } from "../harness/table.ts";

/** The commands that read all history take time in step with it, and hardly more memory. */
export const scale: Goal = async (bench) => {
  const [small, large] = [new SampleRig(bench), new SampleRig(bench)];
  addHistory(small.root, 5000);
  addHistory(large.root, 50_000);
  const rows: Row[] = [];
  for (const words of [["verify"], ["report", "--days", "2100"]]) {
    const { tenth, whole } = await bench.compare(3, {
      tenth: () => small.command(words),
      whole: () => large.command(words),
    });
    const goal = { work: `\`${words[0]}\`, 50,000 runs`, against: "5,000 runs" };
    rows.push(
      { ...goal, ours: whole.ms, theirs: tenth.ms, most: 11 },
      { ...goal, ours: whole.peakMiB, theirs: tenth.peakMiB, unit: "MiB", most: 1.5 },
    );
  }
  return rows;
};
