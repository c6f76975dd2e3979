import { peer } from "../harness/peers.ts";
import { SampleRig } from "../harness/rig.ts";
import type { Goal } from "../harness/table.ts";

export const fire: Goal = async (bench) => {
  const rig = new SampleRig(bench);
  const { ours, floor, ai, langgraph, babysitter } = await bench.compare(21, {
    ours: () => rig.fire(),
    floor: () => peer(bench, "floor"),
    ai: () => peer(bench, "ai"),
    langgraph: () => peer(bench, "langgraph"),
    babysitter: () => peer(bench, "babysitter"),
  });
  const time = { work: "`fire`, one answer", ours: ours.ms };
  const memory = { work: "`fire`, peak memory", ours: ours.peakMiB, unit: "MiB" } as const;
  return [
    { ...time, against: "`ai` script", theirs: ai.ms, most: 0.5 },
    { ...time, against: "LangGraph", theirs: langgraph.ms },
    { ...time, against: "Babysitter", theirs: babysitter.ms },
    { ...time, against: "the floor", theirs: floor.ms },
    { ...memory, against: "a fixed limit", theirs: 60, most: 1 },
    { ...memory, against: "`ai` script", theirs: ai.peakMiB },
    { ...memory, against: "the floor", theirs: floor.peakMiB },
  ];
};
