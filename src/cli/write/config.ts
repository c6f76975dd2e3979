import { stringify } from "yaml";
import { formatDuration } from "../../core/duration.ts";
import type { Result } from "../command.ts";
import type { Session } from "../session.ts";
import { soundJobs } from "./sound-jobs.ts";

export default function (session: Session): Result {
  const { rig, root, secrets } = session;
  const config = {
    ...rig.file,
    timezone: rig.timezone,
    runtime: rig.runtime,
    budget: rig.budget,
    profile: rig.profile ?? null,
    rig: rig.dir,
    root: root.dir,
    secrets: secrets.dir,
    jobs: soundJobs(session).map((job) => ({
      job: job.name,
      enabled: job.enabled,
      schedule: job.schedule?.cron.source ?? null,
      timezone: job.zone,
      window: formatDuration(job.windowMs),
      timeout: formatDuration(job.timeoutMs),
      retry: { attempts: job.retry.attempts, backoff: formatDuration(job.retry.backoffMs) },
    })),
  };
  return { json: config, text: stringify(config, { aliasDuplicateObjects: false }).trimEnd() };
}
