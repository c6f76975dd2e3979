import { Catalogue } from "../check/catalogue.ts";
import type { Job } from "../check/job.ts";
import { checkRig } from "../check/validate.ts";
import { Problems } from "../rig/problems.ts";
import { loadRig, type Rig } from "../rig/rig.ts";
import { renderRig } from "./render.ts";
import { checkRendered, readRendered } from "./rendered.ts";

export interface Inspection {
  rig: Rig;
  jobs: Job[];
  problems: Problems;
}

export function inspectSources(
  dir: string,
  profile: string | undefined,
  nowMs: number,
): Inspection {
  const problems = new Problems();
  const rig = loadRig(dir, profile, problems);
  return { rig, jobs: checkRig(new Catalogue(rig, nowMs), problems), problems };
}

/** The sources, and then the rendered files if there are any, each under its own profile. */
export function inspectRig(dir: string, profile: string | undefined, nowMs: number): Inspection {
  const sources = inspectSources(dir, profile, nowMs);
  const found = readRendered(dir);
  const rendered = [...found.files.keys()].some((path) => path.startsWith("units/"));
  if (!rendered || sources.problems.list().length > 0) return sources;

  const deployed = found.profile === profile ? sources : inspectSources(dir, found.profile, nowMs);
  if (deployed.problems.list().length > 0) sources.problems.addAll(deployed.problems);
  else checkRendered(found, renderRig(deployed.rig, deployed.jobs), sources.problems);
  return sources;
}
