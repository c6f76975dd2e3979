import type { Command } from "../command.ts";

export const WRITE: Command[] = [
  {
    usage: "init [dir]",
    summary: "make a small rig that works at once",
    options: { "--template <name>": "start from this example (default: starter)" },
    examples: ["init my-rig"],
    load: () => import("./init.ts"),
  },
  {
    usage: "validate",
    summary: "check every file of the rig, templates and file policies included",
    examples: ["validate", "validate --profile local"],
    load: () => import("./validate.ts"),
  },
  {
    usage: "render",
    summary: "write units/ and compose.yaml, to be committed with the rig",
    examples: ["render", "render --profile local"],
    load: () => import("./render.ts"),
  },
  {
    usage: "config",
    summary: "print the settings in force, and where the data is",
    examples: ["config --profile local"],
    load: () => import("./config.ts"),
  },
  {
    usage: "next [job]",
    summary: "list the coming slots",
    options: { "--count <n>": "how many (default: 10)" },
    examples: ["next", "next diary --count 3"],
    load: () => import("./next.ts"),
  },
  {
    usage: "rehearse",
    summary: "play days of the schedule in seconds, in a scratch root",
    options: {
      "--days <n>": "how many, from the start of today (default: 7)",
      "--live": "ask the real models, which costs money",
    },
    examples: ["rehearse --days 30", "rehearse --days 2 --live"],
    load: () => import("./rehearse.ts"),
  },
  {
    usage: "completion [shell]",
    summary: "print the completion script for bash, zsh or fish",
    options: { "--for <words>": "what that script asks: the words that may follow these" },
    examples: ["completion bash >> ~/.bashrc"],
    load: () => import("./completion.ts"),
  },
];
