import fc from "fast-check";

const range = (from: number, to: number, step = 1) =>
  Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, index) => from + index * step);

/** A cron field together with the values that it means. */
function field(least: number, most: number, names: string[] = []) {
  const value = fc.integer({ min: least, max: most });
  const step = fc.integer({ min: 1, max: most - least });
  const span = fc.tuple(value, value).map(([a, b]) => [Math.min(a, b), Math.max(a, b)] as const);
  const part = fc.oneof(
    value.map((one) => ({ text: names[one - least] ?? `${one}`, values: [one] })),
    span.map(([a, b]) => ({ text: `${a}-${b}`, values: range(a, b) })),
    step.map((by) => ({ text: `*/${by}`, values: range(least, most, by) })),
    fc
      .tuple(span, step)
      .map(([[a, b], by]) => ({ text: `${a}-${b}/${by}`, values: range(a, b, by) })),
  );
  const list = fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => ({
    text: parts.map(({ text }) => text).join(","),
    values: range(least, most).filter((one) => parts.some(({ values }) => values.includes(one))),
  }));
  return fc.oneof(fc.constant({ text: "*", values: range(least, most) }), list);
}

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const WEEKDAYS = "sun mon tue wed thu fri sat".split(" ");

export const cronLine = fc
  .tuple(field(0, 59), field(0, 23), field(1, 31), field(1, 12, MONTHS), field(0, 6, WEEKDAYS))
  .filter(([, , day]) => day.values.some((one) => one < 29))
  .map(([minute, hour, day, month, weekday]) => ({
    text: [minute, hour, day, month, weekday].map(({ text }) => text).join(" "),
    minutes: minute.values,
    hours: hour.values,
    days: day.values,
    months: month.values,
    weekdays: weekday.values,
    eitherDay: !day.text.startsWith("*") && !weekday.text.startsWith("*"),
  }));

export type CronLine = typeof cronLine extends fc.Arbitrary<infer Line> ? Line : never;

/** What the zone's clocks read, by Intl, as milliseconds on a clock that never changes. */
export function wallClock(timeZone: string) {
  const format = new Intl.DateTimeFormat("sv", {
    timeZone,
    dateStyle: "short",
    timeStyle: "short",
  });
  return (ms: number) => Date.parse(`${format.format(ms).replace(" ", "T")}Z`);
}
