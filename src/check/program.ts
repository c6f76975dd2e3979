import type { Json } from "../core/json.ts";
import { FilePolicy } from "../policy/files.ts";
import { type Glob, parseGlob } from "../policy/glob.ts";
import type { Rig } from "../rig/rig.ts";
import { runId, slotAt } from "../schedule/slot.ts";
import type { Needs } from "../steps/kind.ts";
import { checkBody } from "./body.ts";
import { type Setting, StepChecker } from "./checker.ts";
import type { Job } from "./job.ts";
import { runFields, runScope } from "./scope.ts";
import type { JobSource } from "./settings.ts";

/** Checks a job's file policy and steps. The result may be run only if nothing was complained of. */
export function checkProgram(rig: Rig, source: JobSource, nowMs: number): Job {
  const slot = slotAt(source.zone, nowMs);
  const needs: Needs = { calls: [], secrets: new Set() };
  const sample = runScope(source, runId(source.name, slot), slot);
  const setting: Setting = { rig, job: source, policy: undefined, needs, sample };
  const checker = new StepChecker(setting, runFields(source), source.place);

  let sound = !source.unusable.has("files");
  const globs = (key: "read" | "write" | "deny"): Glob[] =>
    (source.file.files?.[key] ?? []).flatMap((written, index) => {
      const at = checker.at("files", key, index);
      const pattern = at.fixed(written);
      const glob = pattern === undefined ? undefined : at.place.attempt(() => parseGlob(pattern));
      sound &&= glob !== undefined;
      return glob ?? [];
    });
  const allowed = { read: globs("read"), write: globs("write") };
  const policy = new FilePolicy(allowed, [...rig.deny, ...globs("deny")]);
  if (sound) setting.policy = policy;

  const body = checkBody((source.file.steps ?? []) as Json[], checker.at("steps"));
  return { ...source, policy, body, needs };
}
