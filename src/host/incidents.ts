import type { JobSettings } from "../check/job.ts";
import type { RunRecord } from "../core/run.ts";
import { clip, oneLine } from "../core/text.ts";
import type { Rig } from "../rig/rig.ts";
import { slotFromIso } from "../schedule/slot.ts";
import { backupProblems } from "../store/backup-record.ts";
import { readHead } from "../store/heads.ts";
import { listTray } from "../store/outbox.ts";
import type { Root } from "../store/root.ts";
import { spaceAt } from "../store/space.ts";
import { listWaiting } from "../store/waiting.ts";

/** Something that is wrong for a while. Its key stays the same for as long as it lasts. */
export interface Incident {
  key: string;
  text: string;
  /** What to say when it is over, if anything. */
  recovery?: string;
}

const LONGEST_REASON = 300;

/** What the root shows to be wrong with the jobs. */
export function jobIncidents(root: Root, jobs: JobSettings[]): Incident[] {
  const ailing = jobs.flatMap((job): Incident[] => {
    const { last } = readHead(root, job.name);
    const trouble = job.enabled && last ? troubleWith(job, last, root.clock.now()) : undefined;
    if (!last || trouble === undefined) return [];
    const reason = clip(oneLine(last.reason ?? ""), LONGEST_REASON);
    // One spent budget stops every job, and is one piece of news.
    if (/(^|: )budget\.\w+ is /.test(reason)) {
      const text = `The budget is spent, which stopped ${last.id}: ${reason}`;
      return [{ key: "budget", text, recovery: "Jobs fit the budget again." }];
    }
    const text = `${job.name} ${trouble}: ${reason} (cronrig show ${last.id})`;
    return [{ key: jobKey(job.name), text, recovery: `${job.name} has recovered.` }];
  });
  const waiting = listWaiting(root).map(({ id, digest, question }) => ({
    key: `waiting ${id} ${digest}`,
    text: `${id} is waiting for approval: ${clip(oneLine(question), LONGEST_REASON)} (cronrig show ${id})`,
  }));
  return [...ailing, ...waiting];
}

/** What is wrong with no job in particular. */
export function rootIncidents(rig: Rig, root: Root, hostProblems: string[]): Incident[] {
  const space = spaceAt(root.dir);
  const givenUp = listTray(root, "undelivered").filter(({ letter }) => letter.job !== null);
  const lost = givenUp.map(
    ({ letter, tracking }) =>
      `A message to ${letter.to} was given up: ${tracking.error} (cronrig outbox)`,
  );
  const kinds: [key: string, problems: string[], recovery: string | undefined][] = [
    ["host", hostProblems, "The timers are in order again."],
    [
      "backup",
      backupProblems(rig, root).map((problem) => `Backups: ${problem}`),
      "Backups work again.",
    ],
    ["disk", space.low ? [`Space is low: ${space.detail}.`] : [], "The disk has room again."],
    ["undelivered", lost, undefined],
  ];
  return kinds.flatMap(([key, [text], recovery]) =>
    text === undefined ? [] : [{ key, text, recovery }],
  );
}

export function jobKey(job: string): string {
  return `job ${job}`;
}

function troubleWith(
  { schedule }: JobSettings,
  last: RunRecord,
  nowMs: number,
): string | undefined {
  if (last.outcome === "failed" || last.warnings) return "is failing";
  if (last.outcome === "missed") return "is missing its slots";
  const closesMs = schedule?.closesAt(slotFromIso(last.slot)) ?? 0;
  return last.outcome === "blocked" && nowMs >= closesMs ? "is blocked" : undefined;
}
