import { DAY_MS, HOUR_MS, MINUTE_MS } from "../core/duration.ts";

/** An IANA name as the time zone database spells it, or undefined if there is no such zone. */
export function findZone(name: string): string | undefined {
  const folded = name.toLowerCase();
  if (folded === "utc" || folded === "etc/utc") return "UTC";
  const listed = zoneNames().find((zone) => zone.toLowerCase() === folded);
  if (listed !== undefined || !name.includes("/")) return listed;
  try {
    // The list holds one name for each zone; Asia/Kolkata and Europe/Kyiv are among the others.
    const { timeZone } = new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions();
    // Intl forgives the wrong letter case. TZ and systemd do not.
    const heard = inZone(name, () => new Intl.DateTimeFormat("en").resolvedOptions().timeZone);
    return heard === timeZone ? name : timeZone;
  } catch {
    return undefined;
  }
}

export function zoneNames(): string[] {
  return Intl.supportedValuesOf("timeZone");
}

/** How far the zone's clocks are ahead of UTC at an instant. */
export function offsetMs(zone: string, ms: number): number {
  // Offsets are remembered at the ends of ever shorter spans, until one span holds no change.
  for (const spanMs of [DAY_MS, HOUR_MS]) {
    const startMs = Math.floor(ms / spanMs) * spanMs;
    const offset = recallOffsetMs(zone, startMs);
    if (offset === recallOffsetMs(zone, startMs + spanMs)) return offset;
  }
  return recallOffsetMs(zone, Math.floor(ms / MINUTE_MS) * MINUTE_MS);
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

function recallOffsetMs(zone: string, ms: number): number {
  const key = `${ms} ${zone}`;
  let offset = offsets.get(key);
  if (offset === undefined) offsets.set(key, (offset = askOffsetMs(zone, ms)));
  return offset;
}

// Date follows TZ at once. Intl.DateTimeFormat reads the same data, but takes 17 ms and 8 MiB to
// start, which is a fifth of a whole run.
function askOffsetMs(zone: string, ms: number): number {
  return zone === "UTC" ? 0 : inZone(zone, () => localOffsetMs(ms));
}

/** Of whichever zone the process is in. */
export function localOffsetMs(ms: number): number {
  return 0 - new Date(ms).getTimezoneOffset() * MINUTE_MS;
}

/** Going into a zone costs far more than any one question about it. */
export function inZone<Result>(zone: string, ask: () => Result): Result {
  const original = process.env.TZ;
  process.env.TZ = zone;
  const result = ask();
  if (original === undefined) delete process.env.TZ;
  else process.env.TZ = original;
  return result;
}
