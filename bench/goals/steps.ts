import type { Sample } from "../harness/bench.ts";
import { peer } from "../harness/peers.ts";
import { rigOfSteps } from "../harness/rig.ts";
import type { Goal } from "../harness/table.ts";

export const steps: Goal = async (bench) => {
  const took = await bench.compare(3, {
    ours1: () => rigOfSteps(bench, 1).fire(1),
    ours100: () => rigOfSteps(bench, 100).fire(100),
    ours1000: () => rigOfSteps(bench, 1000).fire(1000),
    langgraph1: () => peer(bench, "langgraph"),
    langgraph1000: () => peer(bench, "langgraph", 1000),
    floor1: () => peer(bench, "floor"),
    floor1000: () => peer(bench, "floor", 1000),
    // Its steps grow dearer as a run gets longer, so it stops at 100.
    babysitter1: () => peer(bench, "babysitter"),
    babysitter100: () => peer(bench, "babysitter", 100),
  });
  const early = { work: "each further step, to 100", ours: perStep(took.ours1, took.ours100, 99) };
  const all = {
    work: "each further step, to 1,000",
    ours: perStep(took.ours1, took.ours1000, 999),
  };
  const langgraph = perStep(took.langgraph1, took.langgraph1000, 999);
  return [
    { ...all, against: "LangGraph", theirs: langgraph, most: 0.5 },
    { ...all, against: "the floor", theirs: perStep(took.floor1, took.floor1000, 999) },
    { ...all, against: "its own, to 100", theirs: early.ours, most: 1.2 },
    { ...early, against: "Babysitter", theirs: perStep(took.babysitter1, took.babysitter100, 99) },
  ];
};

function perStep(short: Sample, long: Sample, furtherSteps: number): number {
  return (long.ms - short.ms) / furtherSteps;
}
