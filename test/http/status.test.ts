import { expect, test } from "vitest";
import { isPassingStatus, retryAfterMs } from "../../src/http/status.ts";

test("only a status that time can mend is passing", () => {
  const statuses = [200, 302, 400, 401, 403, 404, 408, 409, 413, 429, 500, 501, 503, 529];
  expect(statuses.filter(isPassingStatus)).toEqual([408, 409, 429, 500, 503, 529]);
});

test.each<[Record<string, string>, number | undefined]>([
  [{}, undefined],
  [{ "retry-after": "0" }, 0],
  [{ "retry-after": "1.5" }, 1500],
  [{ "retry-after": "9", "retry-after-ms": "20" }, 20],
  [{ "retry-after": "9", "retry-after-ms": "soon" }, 9000],
  [{ "retry-after": "Mon, 01 Mar 2027 07:01:00 GMT" }, 60_000],
  [{ "retry-after": "Mon Mar  1 07:01:00 2027" }, 60_000],
  [{ "retry-after": "Mon, 01 Mar 2027 06:00:00 GMT" }, 0],
  [{ "retry-after": "-1" }, undefined],
  [{ "retry-after": "in 5" }, undefined],
])("%j asks for a wait of %s ms", (headers, waitMs) => {
  expect(retryAfterMs(headers, Date.parse("2027-03-01T07:00:00Z"))).toBe(waitMs);
});
