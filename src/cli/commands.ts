import type { Command } from "./command.ts";
import { DEPLOY } from "./deploy/commands.ts";
import { KEEP } from "./keep/commands.ts";
import { READ } from "./read/commands.ts";
import { RUN } from "./run/commands.ts";
import { WRITE } from "./write/commands.ts";

/** Every command, under its heading in `--help`. */
export const GROUPS: Record<string, Command[]> = {
  Write: WRITE,
  Run: RUN,
  Deploy: DEPLOY,
  Read: READ,
  Keep: KEEP,
};
