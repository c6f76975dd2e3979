import fc from "fast-check";
import { expect, test } from "vitest";
import { Fault } from "../../src/core/errors.ts";
import { firesOn, parseCron } from "../../src/schedule/cron.ts";
import { cronLine } from "./support.ts";

test("each field is spelt out as the values that it names", () => {
  const property = fc.property(cronLine, ({ text, minutes, hours, days, months, weekdays }) => {
    expect(parseCron(text)).toMatchObject({ minutes, hours, days, months, weekdays });
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  ["7", [0]],
  ["5-7", [0, 5, 6]],
  ["FRI-SUN", [0, 5, 6]],
  ["sun-sun", [0]],
  ["sun-tue,sat", [0, 1, 2, 6]],
  ["1-7/2", [0, 1, 3, 5]],
])("the weekdays %s are %j", (field, weekdays) => {
  expect(parseCron(`0 0 * * ${field}`).weekdays).toEqual(weekdays);
});

test.each([
  ["@weekly", "0 0 * * 0"],
  ["@DAILY", "0 0 * * *"],
  ["  30\t7  * JAN * ", "30 7 * jan *"],
])("%j is read as %j", (text, source) => {
  expect(parseCron(text).source).toBe(source);
});

test.each([
  ["0 0 13 * fri", [1, 8, 13, 15, 22, 29]],
  ["0 0 */2 * fri", [1, 15, 29]],
  ["0 0 1-31/15 * fri", [1, 8, 15, 16, 22, 29, 31]],
  ["0 0 1-7 * */7", [3]],
  ["0 0 * feb *", []],
])("%s fires in January 2027 on %j", (text, expected) => {
  const days = Array.from({ length: 31 }, (_, index) => index + 1);
  const cron = parseCron(text);
  expect(days.filter((day) => firesOn(cron, new Date(Date.UTC(2027, 0, day))))).toEqual(expected);
});

test.each([
  ["", "Write five fields"],
  ["0 0 0 * * *", "Write five fields"],
  ["@reboot", "@daily"],
  ["60 * * * *", '"60" is not a valid minute. Use 0-59'],
  ["*/0 * * * *", "not a valid minute"],
  ["*/90 * * * *", "not a valid minute"],
  ["1,,2 * * * *", "not a valid minute"],
  ["0 22-2 * * *", "a rising range"],
  ["0 0 0 * *", "not a valid day of the month"],
  ["0 0 L * *", "not a valid day of the month"],
  ["0 0 * mon *", "not a valid month"],
  ["0 0 * * 1#2", "not a valid weekday"],
  ["0 0 * * ?", "not a valid weekday"],
  ["0 0 30 2 *", "never fires"],
  ["0 0 31 apr,jun */2", "never fires"],
])("%j is refused with: %s", (text, words) => {
  expect(() => parseCron(text)).toThrow(words);
});

test("any line is either refused in plain words, or has values in every field", () => {
  const marks = fc.constantFrom(..."0 1 7 12 31 * * / - , sun feb".split(" "));
  const field = fc.oneof(fc.constant("*"), fc.string({ unit: marks, minLength: 1, maxLength: 3 }));
  const property = fc.property(fc.array(field, { minLength: 5, maxLength: 5 }), (fields) => {
    let cron;
    try {
      cron = parseCron(fields.join(" "));
    } catch (error) {
      expect(error).toBeInstanceOf(Fault);
      expect(String(error)).not.toContain("undefined");
      return;
    }
    const { minutes, hours, days, months, weekdays } = cron;
    expect([minutes, hours, days, months, weekdays]).not.toContainEqual([]);
  });
  fc.assert(property, { seed: 2, numRuns: 2000 });
});
