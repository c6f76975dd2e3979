import { systemClock } from "../../src/core/clock.ts";
import { commit } from "../../src/store/commit.ts";
import { localDisk } from "../../src/store/disk.ts";
import { markOf, Marks } from "../../src/store/marks.ts";
import { Root } from "../../src/store/root.ts";
import type { Bench } from "../harness/bench.ts";
import { emptyNode, SampleRig } from "../harness/rig.ts";
import type { Goal } from "../harness/table.ts";

const SINGLY = 33_000;

export const unseen: Goal = async (bench) => {
  const marks = Array.from({ length: 1_000_000 }, (_, index) => markOf(String(index)));
  const rows = [];
  for (const items of [100, 1100]) {
    const [fresh, old] = [rigOfItems(bench, items), rigOfItems(bench, items)];
    // The last go in a run's worth at a time, so that filing them is under way as in real use.
    addMarks(old.root, marks.slice(SINGLY));
    for (let at = 0; at < SINGLY; at += items) addMarks(old.root, marks.slice(at, at + items));
    const took = await bench.compare(9, {
      fresh: () => fresh.fire(),
      old: () => old.fire(),
      node: emptyNode,
    });
    rows.push({
      work: `a million marks, ${items.toLocaleString("en")} new`,
      ours: took.old.ms - took.fresh.ms,
      against: "`node -e 0`",
      theirs: took.node.ms,
      most: 1,
    });
  }
  return rows;
};

/** Every item is new in each slot. The model is asked only if the last of them came through. */
function rigOfItems(bench: Bench, count: number): SampleRig {
  const note = `schedule: "0 * * * *"
steps:
  - id: fresh
    unseen: { items: ${JSON.stringify([...Array(count).keys()])}, scope: "{{slot}}" }
  - if: (eq (length fresh) ${count})
    ask: { prompt: note, schema: note }
`;
  return new SampleRig(bench, { note });
}

function addMarks(dir: string, marks: string[]): void {
  const disk = localDisk({ durable: true });
  const root = new Root({ disk, clock: systemClock(), dir, rig: "sample", gitCommit: null });
  commit(root.claim(), () => ({ cause: "seed", changes: new Marks(root, "note").adding(marks) }));
}
