// A log whose name holds the date is one log in many files, and none of them may be passed over.
import { shiftDate } from "../schedule/slot.ts";
import type { Bookmarks } from "./context.ts";

const DATE = /\d{4}-\d\d-\d\d/;
const MOST_DAYS = 366;

export interface Days {
  /** From the file in which the last commit stopped, up to the present one. */
  paths: string[];
  /** Notes the file in which the next run goes on. */
  stopAt(path: string): void;
}

export function daysOf(mount: string, path: string, bookmarks: Bookmarks): Days {
  const today = DATE.exec(path)?.[0];
  if (today === undefined || Number.isNaN(Date.parse(today)))
    return { paths: [path], stopAt: () => undefined };

  const series = `day of ${mount}/${path.replaceAll(today, "*")}`;
  const since = (bookmarks.cursor(series) as string | null) ?? today;
  const paths = [path];
  for (let date = today; date > since && paths.length < MOST_DAYS;) {
    date = shiftDate(date, -1);
    paths.unshift(path.replaceAll(today, date));
  }
  return {
    paths,
    stopAt(last) {
      // A slot that is made up late must not take the job back.
      if (today >= since) bookmarks.moveCursor(series, DATE.exec(last)?.[0] ?? today);
    },
  };
}
