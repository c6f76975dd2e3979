import { RELEASE_VALUES, type Release, releaseCommand, shortCommit } from "../../host/release.ts";
import { runsInContainer } from "../../units/services.ts";
import { HANDED_OVER, type Result } from "../command.ts";
import { machineOf } from "../deploy/site.ts";
import type { Session } from "../session.ts";
import { styled } from "../text.ts";

/** Production data is touched only by what was deployed, in the way that a timer would run it. */
export async function throughRelease(
  session: Session,
  release: Release,
  words: string[],
  job?: string,
): Promise<Result> {
  const { output, signal } = session;
  const service = job === undefined ? undefined : serviceOf(session.at(release), job);
  const where = service === undefined ? "" : ", in its container";
  output.log(styled("dim", `through the installed release ${shortCommit(release.commit)}${where}`));
  const command = releaseCommand(release, [...words, ...(output.json ? ["--json"] : [])], service);
  const exit = await machineOf(session).handOver(command, { signal, env: RELEASE_VALUES });
  return { ...HANDED_OVER, exit };
}

/** A job's Compose service, if its runner is in a container. */
export function serviceOf({ rig, jobs }: Session, job: string): string | undefined {
  return runsInContainer(rig, jobs.job(job)) ? job : undefined;
}
