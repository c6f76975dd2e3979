import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { makeRig, rigYaml, SAYING } from "../support/rig.ts";

const job = (more: object = {}) => ({ schedule: "0 7 * * *", steps: [{ done: "ok" }], ...more });
const asking = (model: string) => job({ steps: [{ ask: { text: "Hi", schema: SAYING, model } }] });
const keyed = (key: string) => ({ api: "openai", url: "http://127.0.0.1:9/v1", model: "m", key });

async function rendered(files: Record<string, string | object>) {
  const rig = makeRig(files);
  expect(await rig.cli("render")).toMatchObject({ exitCode: 0 });
  const text = (path: string) => readFileSync(join(rig.dir, path), "utf8");
  return { ...rig, text, units: () => readdirSync(join(rig.dir, "units")) };
}

test("only an enabled job with a schedule gets a timer", async () => {
  const rig = await rendered({
    "jobs/on.yaml": job(),
    "jobs/off.yaml": job({ enabled: false }),
    "jobs/manual.yaml": job({ schedule: undefined }),
  });
  expect(rig.units().filter((name) => name.endsWith(".timer"))).toEqual([
    "cronrig-test-on.timer",
    "cronrig-test-sweep.timer",
  ]);

  rig.write({ "jobs/on.yaml": job({ enabled: false }) });
  expect((await rig.json("validate")).problems[0].message).toContain("nothing in the rig calls");
  await rig.cli("render");
  expect(rig.units()).toHaveLength(2);
});

test("the files name no machine and no date", async () => {
  const files = { "jobs/a.yaml": job({ schedule: "30 2 * * *", timezone: "America/New_York" }) };
  const [here, there] = [await rendered(files), makeRig(files)];
  await there.cli("render", { now: "2041-07-01T00:00:00Z", env: { TZ: "Asia/Tokyo" } });
  for (const path of ["compose.yaml", ...here.units().map((name) => `units/${name}`)]) {
    expect(readFileSync(join(there.dir, path), "utf8")).toBe(here.text(path));
  }
  expect(here.text("units/cronrig-test-a.timer").match(/^OnCalendar=.*/gm)).toEqual([
    "OnCalendar=*-*-* 02:30:00 America/New_York",
    "OnCalendar=Sun *-03-08,09,10,11,12,13,14 03:00:00 America/New_York",
  ]);
});

test("validate shows how a stale unit differs", async () => {
  const rig = await rendered({ "jobs/a.yaml": job() });
  rig.write({ "jobs/a.yaml": job({ schedule: "5 7 * * *" }) });
  const result = await rig.json("validate");
  expect(result.exit).toBe(2);
  expect(result.problems).toMatchObject([{ file: "units/cronrig-test-a.timer" }]);
  expect(result.problems[0].message).toContain("- OnCalendar=*-*-* 07:00:00 UTC");
  expect(result.problems[0].message).toContain("+ OnCalendar=*-*-* 07:05:00 UTC");
});

test("units are checked under the profile that they were rendered with", async () => {
  const rig = makeRig({ "jobs/a.yaml": job(), "profiles/bare.yaml": { runtime: "host" } });
  await rig.cli("render --profile bare");
  expect(existsSync(join(rig.dir, "compose.yaml"))).toBe(false);
  expect(await rig.json("validate")).toEqual({ ok: true, problems: [] });
});

test("a container gets only its own job's secrets", async () => {
  const rig = await rendered({
    "rig.yaml": rigYaml(undefined, { models: { a: keyed("KEY_A"), b: keyed("KEY_B") } }),
    "jobs/no.yaml": asking("a"),
    "jobs/two.yaml": asking("b"),
  });
  const { services } = parse(rig.text("compose.yaml"), { version: "1.1" });
  expect(services.no).toMatchObject({ secrets: ["KEY_A"], read_only: true, cap_drop: ["ALL"] });
  expect(services.two.secrets).toEqual(["KEY_B"]);
});

test("after orders the services, and a description stays text", async () => {
  const rig = await rendered({
    "jobs/a.yaml": job(),
    "jobs/b.yaml": job({ after: ["a"], description: "100%h\nExecStart=/bin/evil\\" }),
  });
  const unit = rig.text("units/cronrig-test-b.service");
  expect(unit).toContain("\nAfter=docker.service cronrig-test-a.service\n");
  expect(unit).toContain("\nDescription=cronrig test b: 100%%h ExecStart=/bin/evil/\n");
});

test("a frozen runner is stopped once its window and timeout are over", async () => {
  const rig = await rendered({
    "jobs/day.yaml": job(),
    "jobs/often.yaml": job({ schedule: "*/5 * * * *" }),
  });
  expect(rig.text("units/cronrig-test-day.service")).toContain(`TimeoutStartSec=${71 * 60}s`);
  expect(rig.text("units/cronrig-test-often.service")).toContain(`TimeoutStartSec=${16 * 60}s`);
});

test("someone else's compose.yaml is never overwritten", async () => {
  const rig = makeRig({ "jobs/a.yaml": job(), "compose.yaml": "services: {}\n" });
  expect((await rig.cli("render")).stderr).toContain("was not written by cronrig");
  expect(readFileSync(join(rig.dir, "compose.yaml"), "utf8")).toBe("services: {}\n");
});
