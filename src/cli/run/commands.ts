import type { Command } from "../command.ts";

export const RUN: Command[] = [
  {
    usage: "run <job>",
    summary: "run a job now, or resume its interrupted run",
    options: {
      "--slot <time>": "run this failed, missed or paused slot late",
      "--dry-run": "print the change, and commit nothing",
    },
    examples: ["run diary", "run diary --dry-run", "run diary --slot 2027-03-01T07:00"],
    load: () => import("./run.ts"),
  },
  {
    usage: "approve <run>",
    summary: "approve the change that a waiting run shows, and finish the run",
    options: { "--digest <hash>": "only if the change is still this one, from show --json" },
    examples: ["approve post/2027-03-01T0900+0100", "approve post"],
    load: () => import("./approve.ts"),
  },
  {
    usage: "deny <run>",
    summary: "refuse a waiting run's change",
    examples: ["deny post/2027-03-01T0900+0100"],
    load: () => import("./deny.ts"),
  },
  {
    usage: "replay <run>",
    summary: "run today's job on what a past run read and was answered, and show what differs",
    options: { "--live": "ask the model again wherever a prompt has changed" },
    examples: ["replay diary/2027-03-01T0700+0100", "replay diary --live"],
    load: () => import("./replay.ts"),
  },
  {
    usage: "outbox [action] [name]",
    summary: "list the messages that have not gone out, or retry or drop those given up",
    examples: ["outbox", "outbox retry", "outbox drop 000000042-00000"],
    load: () => import("./outbox.ts"),
  },
  {
    usage: "acp",
    summary: "serve an editor over the Agent Client Protocol, on stdin and stdout",
    examples: ["acp", "acp --rig ~/rigs/harbour"],
    load: () => import("../acp/acp.ts"),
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
