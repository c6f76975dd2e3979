import { stringify } from "yaml";
import { formatDuration } from "../../core/duration.ts";
import type { Result } from "../command.ts";
import type { Session } from "../session.ts";

export default function ({ rig, root, secrets, jobs }: Session): Result {
  const config = {
    ...rig.file,
    timezone: rig.timezone,
    runtime: rig.runtime,
    budget: rig.budget,
    profile: rig.profile ?? null,
    rig: rig.dir,
    root: root.dir,
    secrets: secrets.dir,
    jobs: jobs.list().map((job) => ({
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
