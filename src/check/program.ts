import type { Json } from "../core/json.ts";
import { FilePolicy } from "../policy/files.ts";
import { type Glob, parseGlob } from "../policy/glob.ts";
import { HostPolicy, parseHost } from "../policy/hosts.ts";
import { secretsOfChannel, subscribersOf } from "../rig/channels.ts";
import type { Rig } from "../rig/rig.ts";
import { runId, slotAt } from "../schedule/slot.ts";
import { noNeeds, oneOf } from "../steps/kind.ts";
import { checkBody } from "./body.ts";
import { type Setting, StepChecker } from "./checker.ts";
import type { Job } from "./job.ts";
import { checkProcess } from "./process.ts";
import { runFields, runScope } from "./scope.ts";
import type { JobSource } from "./settings.ts";

/** Checks a job's file policy and steps. The result may be run only if nothing was complained of. */
export function checkProgram(rig: Rig, source: JobSource, nowMs: number): Job {
  const slot = slotAt(source.zone, nowMs);
  const needs = noNeeds();
  const sample = runScope(source, runId(source.name, slot), slot);
  const hosts = new HostPolicy(
    (source.file.hosts ?? []).flatMap(
      (host, index) => source.place.at("hosts", index).attempt(() => parseHost(host)) ?? [],
    ),
  );
  const loops = { depth: 0, times: 1 };
  const setting: Setting = { rig, job: source, policy: undefined, hosts, needs, loops, sample };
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

  const { steps = [], process, secrets } = source.file;
  if (!["", "steps", "process"].some((key) => source.unusable.has(key))) {
    oneOf(source.file, ["steps", "process"], source.place);
  }
  if (secrets && process === undefined) {
    source.place.at("secrets").complain("steps name their own secrets. Drop this list");
  }
  // The runner sends its own outcome.
  for (const [, channel] of subscribersOf(rig.channels)) {
    for (const name of secretsOfChannel(channel)) needs.secrets.add(name);
  }
  needs.sandbox = source.file.sandbox ?? false;
  const body =
    process === undefined
      ? checkBody(steps as Json[], checker.at("steps"))
      : checkProcess(process, secrets ?? [], checker.at("process"));
  return { ...source, policy, body, needs };
}
