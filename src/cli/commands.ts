import type { Command } from "./command.ts";
import { DEPLOY } from "./deploy/commands.ts";
import { KEEP } from "./keep/commands.ts";
import { READ } from "./read/commands.ts";
import { RUN } from "./run/commands.ts";
import { WRITE } from "./write/commands.ts";

export const GLOBAL_OPTIONS = {
  "--rig <dir>": "the rig's folder (default: the current one)",
  "--root <dir>": "the runtime root (default: $CRONRIG_ROOT, or ~/.local/state/cronrig/<name>)",
  "--profile <name>": "lay profiles/<name>.yaml over rig.yaml",
  "--json": "print the result as JSON",
};

/** Every command, under its heading in `--help`. */
export const GROUPS: Record<string, Command[]> = {
  Write: WRITE,
  Run: RUN,
  Deploy: DEPLOY,
  Read: READ,
  Keep: KEEP,
};
