import { type Cron, parseCron } from "../schedule/cron.ts";
import type { Place } from "./problems.ts";
import { RIG_FORMAT, type RigFile } from "./rig-format.ts";

/** `backup` in rig.yaml, with its defaults filled in. */
export interface BackupSettings {
  repository: string;
  password: string;
  secrets: string[];
  cron: Cron;
  keep: Record<"daily" | "weekly" | "monthly" | "yearly", number>;
}

const DEFAULTS = RIG_FORMAT.properties.backup.properties;

export function checkBackup(written: RigFile["backup"], place: Place): BackupSettings | undefined {
  if (!written) return undefined;
  const { repository, password, secrets = [], schedule = DEFAULTS.schedule.default } = written;
  if (!/^(\/|[a-z0-9]+:)/.test(repository)) {
    place.at("repository").complain("a timer has no current folder. Give an absolute path");
  }
  const { daily, weekly, monthly, yearly } = DEFAULTS.keep.properties;
  const keep = {
    daily: daily.default,
    weekly: weekly.default,
    monthly: monthly.default,
    yearly: yearly.default,
    ...written.keep,
  };
  const cron = place.at("schedule").attempt(() => parseCron(schedule));
  return cron && { repository, password, secrets, cron, keep };
}
