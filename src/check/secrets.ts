import { own } from "../core/json.ts";
import { secretsAmong, secretsOfChannel } from "../rig/channels.ts";
import type { Rig } from "../rig/rig.ts";
import type { Job } from "./job.ts";

/** Every secret that a deployed rig will ask for, sorted. */
export function secretsNeeded(rig: Rig, jobs: Job[]): string[] {
  const names = jobs.filter(({ enabled }) => enabled).flatMap(({ needs }) => [...needs.secrets]);
  return [...new Set([...names, ...ownSecrets(rig)])].sort();
}

/** Those that cronrig itself uses, outside any step. */
function ownSecrets({ backup, channels, file }: Rig): string[] {
  const alerts = file.alerts === undefined ? undefined : own(channels, file.alerts);
  return [
    ...(backup ? [backup.password, ...backup.secrets] : []),
    ...(alerts ? secretsOfChannel(alerts) : []),
    ...secretsAmong([file.heartbeat]),
  ];
}
