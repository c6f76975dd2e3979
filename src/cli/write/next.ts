import { activeSchedule } from "../../check/job.ts";
import { formatDuration } from "../../core/duration.ts";
import { type Result, wholeNumber } from "../command.ts";
import { slotText } from "../run-text.ts";
import type { Session } from "../session.ts";
import { styled, table } from "../text.ts";
import { soundJobs } from "./sound-jobs.ts";

const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

export default function (session: Session, input: { job?: string; count?: string }): Result {
  const count = wholeNumber("--count", input.count ?? "10", 100_000);
  const nowMs = session.clock.now();
  const jobs = input.job === undefined ? soundJobs(session) : session.jobs.select(input.job);
  const timers = jobs.flatMap((job) => {
    const schedule = activeSchedule(job);
    return schedule
      ? [{ job: job.name, zone: job.zone, schedule, slot: schedule.next(nowMs) }]
      : [];
  });

  const coming: typeof timers = [];
  while (timers.length > 0 && coming.length < count) {
    const first = timers.reduce((a, b) => (b.slot.ms < a.slot.ms ? b : a));
    coming.push({ ...first });
    first.slot = first.schedule.next(first.slot.ms);
  }
  const rows = coming.map(({ job, zone, slot }) => [
    `${WEEKDAYS[new Date(slot.iso.slice(0, 10)).getUTCDay()]} ${slotText(slot.iso)}`,
    job,
    styled("dim", `${zone}, in ${formatDuration(slot.ms - nowMs)}`),
  ]);
  return {
    json: coming.map(({ job, slot }) => ({ job, slot: slot.iso })),
    text: rows.length > 0 ? table(rows) : "Nothing is scheduled.",
  };
}
