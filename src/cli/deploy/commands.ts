import type { Command } from "../command.ts";

const BASE = {
  "--base <image>": "the Node image to build on (default: the last one, or node:24-slim)",
};

export const DEPLOY: Command[] = [
  {
    usage: "secret [action] [name]",
    summary: "set, list or remove secrets; a value is typed or piped, never an argument",
    examples: ["secret set OPENAI_API_KEY", "secret list", "secret remove OPENAI_API_KEY"],
    load: () => import("./secret.ts"),
  },
  {
    usage: "doctor",
    summary: "check that this machine can run the rig, and say how to mend it",
    examples: ["doctor"],
    load: () => import("./doctor.ts"),
  },
  {
    usage: "build",
    summary: "build the runner's image, if the engine has changed",
    options: { ...BASE, "--pull": "fetch the newest base image, and build again" },
    examples: ["build", "build --pull"],
    load: () => import("./build.ts"),
  },
  {
    usage: "install",
    summary: "deploy the checkout's commit, and start its timers",
    options: BASE,
    examples: ["install"],
    load: () => import("./install.ts"),
  },
  {
    usage: "update",
    summary: "fast-forward the checkout, rebuild what changed, and deploy it",
    options: { "--rollback": "go back to the release before this one" },
    examples: ["update", "update --rollback"],
    load: () => import("./update.ts"),
  },
  {
    usage: "uninstall",
    summary: "remove the timers and releases; the data and secrets stay",
    examples: ["uninstall"],
    load: () => import("./uninstall.ts"),
  },
  {
    usage: "pause [job]",
    summary: "skip a job's slots until it is resumed",
    options: { "--all": "every job" },
    examples: ["pause diary", "pause --all"],
    load: () => import("./pause.ts"),
  },
  {
    usage: "resume [job]",
    summary: "let a paused job run again",
    options: { "--all": "every job" },
    examples: ["resume diary", "resume --all"],
    load: () => import("./resume.ts"),
  },
];
