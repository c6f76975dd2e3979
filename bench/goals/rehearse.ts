import { EXECUTABLE } from "../../scripts/build/files.ts";
import { PACKAGE_DIR } from "../../src/core/package.ts";
import { emptyNode, START_MS } from "../harness/rig.ts";
import type { Goal } from "../harness/table.ts";

export const rehearse: Goal = async (bench) => {
  const { ours, node } = await bench.compare(3, {
    ours: () => ({
      args: [EXECUTABLE, "rehearse", "--days", "365", "--rig", PACKAGE_DIR],
      env: { TMPDIR: bench.newFolder(), CRONRIG_NOW: new Date(START_MS).toISOString() },
      requests: 0,
    }),
    node: emptyNode,
  });
  const work = "`rehearse --days 365`";
  return [{ work, ours: ours.ms, against: "`node -e 0`", theirs: node.ms, most: 250 }];
};
