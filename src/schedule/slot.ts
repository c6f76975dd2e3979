import { DAY_MS, MINUTE_MS } from "../core/duration.ts";
import { instantOf, offsetMs } from "./zone.ts";

/** An instant as a job's own clock reads it. */
export interface Slot {
  ms: number;
  /** `2027-03-01T07:00:00+01:00` */
  iso: string;
  date: string;
  time: string;
}

export function slotAt(zone: string, ms: number): Slot {
  const offset = offsetMs(zone, ms);
  const wall = new Date(ms + offset).toISOString();
  const ahead = new Date(Math.abs(offset)).toISOString().slice(11, 16);
  return slotFromIso(`${wall.slice(0, 19)}${offset < 0 ? "-" : "+"}${ahead}`);
}

export function slotFromIso(iso: string): Slot {
  return { ms: Date.parse(iso), iso, date: iso.slice(0, 10), time: iso.slice(11, 16) };
}

/** `reply/2027-03-01T0700+0100` */
export function runId(job: string, { iso }: Pick<Slot, "iso">): string {
  return `${job}/${(iso.slice(0, 16) + iso.slice(19)).replaceAll(":", "")}`;
}

export function shiftDate(date: string, days: number): string {
  return new Date(Date.parse(date) + days * DAY_MS).toISOString().slice(0, 10);
}

const INSTANT =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d):?(\d\d)(:\d\d(?:\.\d+)?)?(Z|[+-][01]\d:?[0-5]\d)?)?$/;

/** An ISO time, or the one in a run's id. Without an offset it is read in `zone`. */
export function parseInstant(text: string, zone: string): number | undefined {
  const [, date, hour = "00", minute = "00", second = "", offset] =
    INSTANT.exec(text.trim().toUpperCase()) ?? [];
  const wallMs = Date.parse(`${date}T${hour}:${minute}${second}Z`);
  // Date.parse would take 30 February for 2 March.
  if (Number.isNaN(wallMs) || new Date(wallMs).toISOString().slice(0, 10) !== date) {
    return undefined;
  }
  if (offset === undefined) return instantOf(zone, wallMs);
  if (offset === "Z") return wallMs;
  const minutes = Number(offset.slice(1, 3)) * 60 + Number(offset.slice(-2));
  return wallMs - (offset.startsWith("-") ? -minutes : minutes) * MINUTE_MS;
}
