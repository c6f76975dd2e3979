import type { Command } from "../command.ts";

export const RUN: Command[] = [
  {
    usage: "run <job>",
    summary: "run a job now, or resume its interrupted run",
    options: {
      "--slot <time>": "run this failed or missed slot late",
      "--dry-run": "print the change, and commit nothing",
    },
    examples: ["run diary", "run diary --dry-run", "run diary --slot 2027-03-01T07:00"],
    load: () => import("./run.ts"),
  },
  {
    usage: "fire <job>",
    summary: "what a timer calls: run the latest slot, if it is still due",
    examples: ["fire diary"],
    load: () => import("./fire.ts"),
  },
  {
    usage: "sweep",
    summary: "what a timer calls every five minutes: start what is due, record what was missed",
    examples: ["sweep"],
    load: () => import("./sweep.ts"),
  },
];
