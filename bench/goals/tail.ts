import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Bench, Contestant } from "../harness/bench.ts";
import { SampleRig } from "../harness/rig.ts";
import type { Goal } from "../harness/table.ts";

const LINE = `${"GET /index.html 200".padEnd(99)}\n`;
const MEGABYTE = LINE.repeat(10_000);

const JOB = `schedule: "0 * * * *"
steps:
  - id: log
    tail: { mount: logs, path: app.log }
  - if: (and log.text (not log.behind))
    ask: { prompt: note, schema: note }
`;

export const tail: Goal = async (bench) => {
  const [small, large] = [bench.newFolder(), bench.newFolder()];
  const took = await bench.compare(21, {
    small: following(bench, small, 1),
    large: following(bench, large, 1000),
  });
  rmSync(large, { recursive: true });
  const work = "`tail` of a 1 GB log";
  return [{ work, ours: took.large.ms, against: "a 1 MB log", theirs: took.small.ms, most: 1.2 }];
};

function following(bench: Bench, folder: string, megabytes: number): Contestant {
  const log = join(folder, "app.log");
  // Flushed now, so that writing it back does not slow the runs' own syncs.
  for (let left = megabytes; left > 0; left--) appendFileSync(log, MEGABYTE, { flush: left === 1 });
  const rig = new SampleRig(bench, { note: JOB });
  appendFileSync(join(rig.folder, "rig.yaml"), `mounts: { logs: ${JSON.stringify(folder)} }\n`);
  return () => {
    appendFileSync(log, LINE.repeat(100));
    return rig.fire();
  };
}
