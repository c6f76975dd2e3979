import type { Command } from "../command.ts";

export const READ: Command[] = [
  {
    usage: "status",
    summary: "each job's last outcome and next slot, and what needs attention",
    examples: ["status"],
    load: () => import("./status.ts"),
  },
  {
    usage: "runs [job]",
    summary: "list runs, oldest first",
    options: { "--last <n>": "how many (default: 100)" },
    examples: ["runs", "runs diary --last 7"],
    load: () => import("./runs.ts"),
  },
  {
    usage: "show <what>",
    summary: "show a run's prompts, answers and changes, or a state file's versions",
    options: {
      "--last <n>": "how many of a file's versions to list (default: 100)",
      "--print <version>": "print one version of a file",
    },
    examples: ["show diary/2027-03-01T0700+0100", "show diary", "show notes.md --print 3"],
    load: () => import("./show.ts"),
  },
  {
    usage: "verify",
    summary: "check the ledger, stored versions, run records and journals; list hand edits",
    examples: ["verify"],
    load: () => import("./verify.ts"),
  },
  {
    usage: "report",
    summary: "write the Markdown report, and print its path",
    options: { "--days <n>": "how far back it looks (default: 14)" },
    examples: ["report", "report --days 60"],
    load: () => import("./report.ts"),
  },
];
