import { execaNode } from "execa";
import { PACKAGE_DIR } from "../../src/core/package.ts";
import { median } from "../harness/bench.ts";
import type { Goal } from "../harness/table.ts";

type Round = Record<"emptyMs" | "commitMs" | "endMs", number>;

/** On the tests' throwaway VPS, which needs root, and always by wall time. */
export const timer: Goal = async () => {
  const { stdout } = await execaNode("test/real/support/vps/time-timer.ts", { cwd: PACKAGE_DIR });
  const rounds = JSON.parse(stdout) as Round[];
  const middle = (key: keyof Round): number => median(rounds.map((round) => round[key]));
  const empty = { against: "empty container", theirs: middle("emptyMs") };
  return [
    { work: "timer to commit, in Docker", ours: middle("commitMs"), ...empty, most: 1.3 },
    { work: "timer to the unit's end", ours: middle("endMs"), ...empty },
  ];
};
