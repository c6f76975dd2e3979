import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type { Bench, Command } from "../harness/bench.ts";
import { addHistory } from "../harness/history.ts";
import { SampleRig } from "../harness/rig.ts";
import { type Goal, type Row, tenfold } from "../harness/table.ts";

/** Needs restic. The memory is cronrig's own, without restic's or tar's. */
export const backup: Goal = async (bench) => {
  const [small, large] = [await backedRig(bench, 5000), await backedRig(bench, 50_000)];
  const rows: Row[] = [];
  for (const words of [() => ["backup"], () => ["export", join(bench.newFolder(), "all.tar.gz")]]) {
    const took = await bench.compare(3, {
      tenth: () => small(words()),
      whole: () => large(words()),
    });
    rows.push(...tenfold(words()[0] ?? "", took));
  }
  return rows;
};

async function backedRig(bench: Bench, runs: number): Promise<(words: string[]) => Command> {
  const rig = new SampleRig(bench);
  addHistory(rig.root, runs);
  const settings = `backup: { repository: ${bench.newFolder()}, password: PASSWORD }\n`;
  appendFileSync(join(rig.folder, "rig.yaml"), settings);
  const command = (words: string[]): Command => {
    const plain = rig.command(words);
    return {
      ...plain,
      env: { ...plain.env, PATH: process.env.PATH ?? "", PASSWORD: "a benchmark" },
    };
  };
  await bench.run(command(["backup", "--init"]));
  return command;
}
