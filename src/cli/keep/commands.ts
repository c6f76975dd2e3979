import type { Command } from "../command.ts";

export const KEEP: Command[] = [
  {
    usage: "backup",
    summary: "back up the root with restic, while jobs go on",
    options: {
      "--init": "create the repository instead",
      "--list": "list the snapshots instead",
      "--take-over": "go on although the repository holds another root of this rig",
    },
    examples: ["backup --init", "backup", "backup --list"],
    load: () => import("./backup.ts"),
  },
  {
    usage: "restore <id>",
    summary: "put a snapshot in the root's place, with every job paused",
    options: {
      "--check": "a drill: restore it aside, verify it, and change nothing",
      "--confirm <root>": "the root's exact path, if it holds anything newer",
      "--damaged": "take it even if verify finds damage in it",
      "--backup <id>": "go on only if this snapshot holds the present state",
    },
    examples: ["restore latest --check", "restore 4f2a9c1e"],
    load: () => import("./restore.ts"),
  },
  {
    usage: "revert <path>",
    summary: "put back an earlier version of a state file, as a new commit",
    options: { "--to <version>": "which one (default: the one before the present content)" },
    examples: ["revert notes.md", "revert notes.md --to 3"],
    load: () => import("./revert.ts"),
  },
  {
    usage: "write-off <path>",
    summary: "give up a damaged journal, run record or stored version that no backup has",
    examples: ["write-off runs/diary/2027-03-01/0700+0100.1.jsonl"],
    load: () => import("./write-off.ts"),
  },
  {
    usage: "reset",
    summary: "start a new round from seeds/",
    options: {
      "--confirm <root>": "the root's exact path",
      "--backup <id>": "a snapshot that holds the present state",
    },
    examples: ["reset --confirm ~/.local/state/cronrig/harbour --backup 4f2a9c1e"],
    load: () => import("./reset.ts"),
  },
  {
    usage: "export <file>",
    summary: "write the state, runs and reports into one .tar.gz",
    options: {
      "--job <name>": "only this job's runs",
      "--since <date>": "only runs from this date on",
      "--until <date>": "only runs up to and including this date",
    },
    examples: ["export all.tar.gz", "export march.tar.gz --job diary --since 2027-03-01"],
    load: () => import("./export.ts"),
  },
];
