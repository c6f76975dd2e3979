import { activeSchedule, type Job } from "../check/job.ts";
import type { Rig } from "../rig/rig.ts";
import { type Cron, parseCron } from "../schedule/cron.ts";
import { calendarLines, gapLines } from "./calendar.ts";
import { composeFile } from "./compose.ts";
import { choreService, identity, jobService, runsInContainer } from "./services.ts";
import { printUnit, type Unit, unitName } from "./unit.ts";

/** Off the round minutes, which jobs favour. */
const SWEEP_CRON = "2-59/5 * * * *";

/** Each rendered file's text, by its path in the rig. Nothing in it names a machine or a date. */
export function renderRig(rig: Rig, jobs: Job[]): Map<string, string> {
  const files = new Map<string, string>();
  const header = headerOf(rig.profile);
  const add = (name: string, service: Unit, timer: Unit): void => {
    const path = `units/${unitName(rig.name, name)}`;
    files.set(`${path}.service`, header + printUnit(service));
    files.set(`${path}.timer`, header + printUnit(timer));
  };

  const scheduled = new Set(jobs.filter(activeSchedule).map(({ name }) => name));
  for (const job of jobs) {
    if (!job.schedule || !scheduled.has(job.name)) continue;
    add(
      job.name,
      jobService(rig, job, scheduled),
      timer(rig, job.name, job.schedule.cron, job.zone),
    );
  }

  const sweep = timer(rig, "sweep", parseCron(SWEEP_CRON), "UTC");
  add("sweep", choreService(rig, "sweep"), {
    ...sweep,
    Timer: { ...sweep.Timer, OnStartupSec: "10s" },
  });
  if (rig.backup) {
    add("backup", choreService(rig, "backup"), timer(rig, "backup", rig.backup.cron, rig.timezone));
  }

  const contained = jobs.filter((job) => runsInContainer(rig, job));
  if (contained.length > 0) files.set("compose.yaml", header + composeFile(rig, contained));
  return files;
}

function timer(rig: Rig, name: string, cron: Cron, zone: string): Unit {
  return {
    Unit: identity(rig, name, `${cron.source} in ${zone}`),
    Timer: {
      OnCalendar: [...calendarLines(cron, zone), ...gapLines(cron, zone)],
      AccuracySec: "1s",
      Persistent: "true",
    },
    Install: { WantedBy: "timers.target" },
  };
}

export function renderCommand(profile: string | undefined): string {
  return `cronrig render${profile === undefined ? "" : ` --profile ${profile}`}`;
}

function headerOf(profile: string | undefined): string {
  return `# Written by \`${renderCommand(profile)}\`. Edit rig.yaml or jobs/, then run that again.\n`;
}

/** What a file's first line says of it; undefined if `render` did not write it. */
export function readHeader(text: string): { profile: string | undefined } | undefined {
  const match = /^\uFEFF?# Written by `cronrig render(?: --profile (.+?))?`/.exec(text);
  return match ? { profile: match[1] } : undefined;
}
