import { DAY_MS, MINUTE_MS } from "../core/duration.ts";

/** An IANA name as the time zone database spells it, or undefined if there is no such zone. */
export function findZone(name: string): string | undefined {
  const folded = name.toLowerCase();
  if (folded === "utc" || folded === "etc/utc") return "UTC";
  const listed = zoneNames().find((zone) => zone.toLowerCase() === folded);
  if (listed !== undefined || !name.includes("/")) return listed;
  try {
    // The list holds one name for each zone; Asia/Kolkata and Europe/Kyiv are among the others.
    const { timeZone } = new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions();
    return askOffsetMs(name, 0) === askOffsetMs(timeZone, 0) ? name : timeZone;
  } catch {
    return undefined;
  }
}

export function zoneNames(): string[] {
  return Intl.supportedValuesOf("timeZone");
}

/** How far the zone's clocks are ahead of UTC at an instant. */
export function offsetMs(zone: string, ms: number): number {
  const day = Math.floor(ms / DAY_MS);
  const before = offsetAtStartOf(zone, day);
  return before === offsetAtStartOf(zone, day + 1) ? before : askOffsetMs(zone, ms);
}

/**
 * The instant at which the zone's clocks read `wallMs`: the first, if they read it twice, and the
 * end of the gap, if they skip it.
 */
export function instantOf(zone: string, wallMs: number): number {
  const early = wallMs - offsetMs(zone, wallMs - DAY_MS);
  const late = wallMs - offsetMs(zone, wallMs + DAY_MS);
  if (early === late) return early;
  let ms = Math.min(early, late);
  while (ms + offsetMs(zone, ms) < wallMs) ms += MINUTE_MS;
  return ms;
}

const offsets = new Map<string, number>();

function offsetAtStartOf(zone: string, day: number): number {
  const key = `${day} ${zone}`;
  let offset = offsets.get(key);
  if (offset === undefined) offsets.set(key, (offset = askOffsetMs(zone, day * DAY_MS)));
  return offset;
}

// Date follows TZ at once. Intl.DateTimeFormat reads the same data, but takes 17 ms and 8 MiB to
// start, which is a fifth of a whole run.
function askOffsetMs(zone: string, ms: number): number {
  if (zone === "UTC") return 0;
  const original = process.env.TZ;
  process.env.TZ = zone;
  const minutes = new Date(ms).getTimezoneOffset();
  if (original === undefined) delete process.env.TZ;
  else process.env.TZ = original;
  return 0 - minutes * MINUTE_MS;
}
