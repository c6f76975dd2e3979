/** Names that feeds use and that `Date.parse` lacks. It knows UTC, GMT and North America's. */
const ZONES: Record<string, string> = {
  WET: "+0000",
  WEST: "+0100",
  BST: "+0100",
  CET: "+0100",
  CEST: "+0200",
  EET: "+0200",
  EEST: "+0300",
  MSK: "+0300",
  JST: "+0900",
  KST: "+0900",
  AEST: "+1000",
  AEDT: "+1100",
  NZST: "+1200",
  NZDT: "+1300",
};

const ZONED = /\d:\d\d.*([+-]\d|Z$|\b(UTC?|GMT|[ECMP][SD]T)\b)/i;

/** A feed's date as an ISO instant, or null. One with no zone is in UTC, not in this machine's. */
export function instant(written = ""): string | null {
  const text = written.trim().replace(/\b[A-Z]{3,4}$/, (name) => ZONES[name] ?? name);
  const utc = /\dT\d/.test(text) ? "Z" : " UTC";
  const ms = Date.parse(ZONED.test(text) ? text : text + utc);
  return Number.isNaN(ms) ? null : new Date(ms).toISOString();
}
