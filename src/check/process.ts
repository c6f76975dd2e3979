// A job written as a JavaScript module.
import { statSync } from "node:fs";
import { join } from "node:path";
import { Fault } from "../core/errors.ts";
import { importFile } from "../core/import-file.ts";
import { flawIn } from "../policy/path.ts";
import { secretsOfChannel } from "../rig/channels.ts";
import type { Body } from "../steps/kind.ts";
import type { StepChecker } from "./checker.ts";
import type { Routine } from "./literal-checker.ts";
import { routineBody } from "./routine.ts";

export function checkProcess(file: string, secrets: string[], checker: StepChecker): Body {
  const { rig, needs, place, setting } = checker;
  const path = join(rig.dir, file);
  const flaw = flawIn(file.replace(/^\.\//, ""));
  if (flaw || !/\.[cm]?js$/.test(file)) {
    place.complain("process must name a .js or .mjs file inside the rig, as in jobs/x.js");
  } else if (!statSync(path, { throwIfNoEntry: false })?.isFile()) {
    place.complain(`there is no ${file}. Create it, or mend the name`);
  }
  // Nobody can tell what the code will ask for, and it is the operator's own.
  const keys = Object.values(rig.models).flatMap(({ key }) => key ?? []);
  const tokens = Object.values(rig.repos).map(({ token }) => token);
  const shared = [...keys, ...tokens, ...Object.values(rig.channels).flatMap(secretsOfChannel)];
  for (const name of [...shared, ...secrets]) needs.secrets.add(name);
  for (const folder of Object.values(rig.mounts)) needs.mounts.add(folder);
  needs.foreseen = false;

  const routine: Routine = async (step) => {
    const { default: main } = await importFile(path);
    if (typeof main === "function") return (main as Routine)(step);
    throw new Fault(`${file} must have a default export: async function (step) { … }`);
  };
  return routineBody(routine, setting, file);
}
