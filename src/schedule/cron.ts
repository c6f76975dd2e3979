import { CronPattern } from "croner";
import { Fault } from "../core/errors.ts";

/** A five-field cron line, each field spelt out as an ascending list. */
export interface Cron {
  source: string;
  minutes: number[];
  hours: number[];
  days: number[];
  months: number[];
  /** 0 is Sunday. */
  weekdays: number[];
  /** Cron's own rule: when neither day field begins with `*`, one match is enough. */
  eitherDay: boolean;
}

const NICKNAMES: Record<string, string> = {
  "@hourly": "0 * * * *",
  "@daily": "0 0 * * *",
  "@midnight": "0 0 * * *",
  "@weekly": "0 0 * * 0",
  "@monthly": "0 0 1 * *",
  "@yearly": "0 0 1 1 *",
  "@annually": "0 0 1 1 *",
};

const FIELDS = [
  { name: "minute", range: "0-59", term: "\\d+" },
  { name: "hour", range: "0-23", term: "\\d+" },
  { name: "day of the month", range: "1-31", term: "\\d+" },
  { name: "month", range: "1-12 or jan-dec", term: "\\d+|[a-z]{3}" },
  { name: "weekday", range: "0-7 or sun-sat", term: "\\d+|[a-z]{3}" },
];

const LONGEST_MONTHS = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

export function parseCron(text: string): Cron {
  const line = text.trim().toLowerCase();
  const fields = (line.startsWith("@") ? (NICKNAMES[line] ?? line) : line).split(/\s+/);
  if (fields.length !== FIELDS.length) {
    throw new Fault(
      `"${text}" is not a cron line. Write five fields (minute hour day month weekday), ` +
        `as in "30 7 * * mon-fri", or one of ${Object.keys(NICKNAMES).join(", ")}`,
    );
  }
  const pattern = expand(fields) ?? explain(fields);
  const cron: Cron = {
    source: fields.join(" "),
    minutes: members(pattern.minute, 0),
    hours: members(pattern.hour, 0),
    days: members(pattern.day, 1),
    months: members(pattern.month, 1),
    weekdays: members(pattern.dayOfWeek, 0),
    eitherDay: !fields[2]?.startsWith("*") && !fields[4]?.startsWith("*"),
  };
  const fits = (month: number): boolean =>
    cron.days.some((day) => day <= (LONGEST_MONTHS[month - 1] ?? 0));
  if (!cron.eitherDay && !cron.months.some(fits)) {
    throw new Fault(
      `"${text}" never fires, because month ${fields[3]} has no day ${fields[2]}. ` +
        "Choose a date that exists",
    );
  }
  return cron;
}

export function firesOn(cron: Cron, date: Date): boolean {
  if (!cron.months.includes(date.getUTCMonth() + 1)) return false;
  const day = cron.days.includes(date.getUTCDate());
  const weekday = cron.weekdays.includes(date.getUTCDay());
  return cron.eitherDay ? day || weekday : day && weekday;
}

function expand(fields: string[]): CronPattern | undefined {
  // Croner also takes L, W, # and ?, which systemd could not follow.
  const standard = FIELDS.every(({ term }, index) => {
    const range = new RegExp(`^(\\*|(${term})(-(${term}))?)(/\\d+)?$`);
    return fields[index]?.split(",").every((part) => range.test(part));
  });
  try {
    if (!standard) return undefined;
    return new CronPattern(fields.join(" "), undefined, { sloppyRanges: true });
  } catch {
    return undefined;
  }
}

function explain(fields: string[]): never {
  const index = fields.findIndex(
    (field, at) => !expand(fields.map((_, other) => (other === at ? field : "*"))),
  );
  throw new Fault(
    `"${fields[index]}" is not a valid ${FIELDS[index]?.name}. Use ${FIELDS[index]?.range}, ` +
      "alone or in a list (1,2), a rising range (1-5) or a step (*/2)",
  );
}

function members(flags: number[], first: number): number[] {
  return flags.flatMap((flag, index) => (flag ? [index + first] : []));
}
