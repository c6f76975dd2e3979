// Where a run's files are. `reply/2027-03-01T0700+0100` has, in runs/reply/2027-03-01/, the
// outcome 0700+0100.json and the journals 0700+0100.1.jsonl, 0700+0100.2.jsonl and so on.

const RUN_ID = /^([\w-]+(?:\.[\w-]+)?)\/(\d{4}-\d\d-\d\d)T(\d\d)(\d\d)([+-]\d\d)(\d\d)(-\w+)?$/;

export interface RunName {
  job: string;
  date: string;
  /** ISO, to the minute. */
  slot: string;
  byHand: boolean;
}

export function parseRunId(id: string): RunName | undefined {
  const match = RUN_ID.exec(id);
  if (!match) return undefined;
  const [, job = "", date = "", hour, minute, offsetHours, offsetMinutes, suffix] = match;
  const slot = `${date}T${hour}:${minute}:00${offsetHours}:${offsetMinutes}`;
  return { job, date, slot, byHand: suffix !== undefined };
}

export function dayFolder(job: string, date: string): string {
  return `runs/${job}/${date}`;
}

export function outcomePath(id: string): string {
  return `${stemPath(id)}.json`;
}

export function journalPath(id: string, number: number): string {
  return `${stemPath(id)}.${number}.jsonl`;
}

/** The id that an outcome's or a journal's path spells. It need not be a valid one. */
export function runIdAt(path: string): string {
  return path.replace(/^runs\/(.+)\/([^/]+?)(\.json|\.\d+\.jsonl)$/, "$1T$2");
}

/** One file for all of a day's slots on which nothing started, so that a long outage is cheap. */
export function missedPath(job: string, date: string): string {
  return `${dayFolder(job, date)}/missed.json`;
}

function stemPath(id: string): string {
  return `runs/${id.replace(/(\/[\d-]{10})T/, "$1/")}`;
}
