import type { Command } from "../harness/bench.ts";
import { peer } from "../harness/peers.ts";
import { rigOfSteps } from "../harness/rig.ts";
import type { Goal } from "../harness/table.ts";

/** Each is killed between two answers, started again at once, and may ask only for the second. */
export const resume: Goal = async (bench) => {
  async function afterKill(command: Command): Promise<Command> {
    await bench.interrupt(command);
    return { ...command, requests: 1 };
  }
  const { ours, langgraph, babysitter } = await bench.compare(3, {
    ours: () => afterKill(rigOfSteps(bench, 2).fire(2)),
    langgraph: () => afterKill(peer(bench, "langgraph", 2)),
    babysitter: () => afterKill(peer(bench, "babysitter", 2)),
  });
  // Most of a resume is waiting, which CPU time would hide.
  const time = { work: "resume after SIGKILL (wall time)", ours: ours.wallMs };
  return [
    { ...time, against: "a fixed limit", theirs: 6000, most: 1 },
    { ...time, against: "LangGraph", theirs: langgraph.wallMs },
    { ...time, against: "Babysitter", theirs: babysitter.wallMs },
  ];
};
