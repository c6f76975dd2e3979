import { secretsAmong, secretsOfChannel } from "./channels.ts";
import type { Rig } from "./rig.ts";

/** The secrets with which cronrig acts on the world, each with what it is for. */
export function guardedSecrets({ repos, channels, backup, file }: Rig): Map<string, string> {
  const uses: [string[], string][] = [
    ...Object.entries(repos).map(([name, { token }]): [string[], string] => [
      [token],
      `the repo ${name}`,
    ]),
    ...Object.entries(channels).map(([name, each]): [string[], string] => [
      secretsOfChannel(each),
      `the channel ${name}`,
    ]),
    [backup ? [backup.password, ...backup.secrets] : [], "backups"],
    [secretsAmong([file.heartbeat]), "the heartbeat"],
  ];
  return new Map(uses.flatMap(([names, use]) => names.map((name) => [name, use] as const)));
}
