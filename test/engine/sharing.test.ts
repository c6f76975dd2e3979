import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { answer, httpError } from "../support/model-server.ts";
import { makeRig, rigYaml, writeFiles } from "../support/rig.ts";
import { filesIn, FINE, IN_WINDOW, logger, outcomes, served, SILENCE } from "./support.ts";

test("a job that another process has is busy", async () => {
  const rig = await served(() => SILENCE, { "jobs/a.yaml": logger() });
  void rig.cli("fire a", IN_WINDOW);
  await rig.asked(1);
  const run = await rig.json("fire a", IN_WINDOW);
  expect([run.outcome, run.exit, rig.requests.length]).toEqual(["busy", 3, 1]);
  expect(await outcomes(rig, "a", IN_WINDOW.now)).toEqual(["a/2027-03-01T0700+0000 running"]);
});

// Each call reserves a little over 10,000 tokens, so three fit at once.
const BUDGET = { budget: { tokens_per_day: 35_000 } };
const COSTLY = logger({ retry: { attempts: 5, backoff: "1ms" } }, { max_tokens: 10_000 });

test.each([
  ["stop at the budget", 10_000, 3],
  ["wait for reservations that were not used", 5, 10],
])("ten runs at once %s", async (_, output, committed) => {
  const names = [..."abcdefghij"];
  const reply = answer({ text: "fine" }, { usage: { input: 10, output } });
  const jobs = Object.fromEntries(names.map((name) => [`jobs/${name}.yaml`, COSTLY]));
  const rig = await served(() => delay(200, reply), jobs, BUDGET);
  const runs = await Promise.all(names.map((name) => rig.json(`fire ${name}`, IN_WINDOW)));
  const refused = runs.filter(({ outcome }) => outcome !== "committed");
  expect([rig.requests.length, refused.length]).toEqual([committed, 10 - committed]);
  for (const { reason } of refused) expect(reason).toContain("budget.tokens_per_day");
  expect((await rig.json("fire a", { now: "2027-03-02T07:00Z" })).outcome).toBe("committed");
});

test("a call that the provider refuses gives its reservation back", async () => {
  const limited = httpError(429, { error: { message: "slow down" } });
  const jobs = { "jobs/a.yaml": COSTLY };
  const rig = await served((_, index) => (index < 4 ? limited : FINE), jobs, BUDGET);
  expect(await rig.json("fire a", IN_WINDOW)).toMatchObject({ outcome: "committed", attempts: 5 });
});

test("a month's cost adds up across days", async () => {
  const rig = await served(() => answer({ text: "x" }, { usage: null }), { "jobs/a.yaml": COSTLY });
  const model = { ...rigYaml(rig.url).models.default, price: { input: 0, output: 100 } };
  const settings = { models: { default: model }, budget: { cost_per_month: 1.5 } };
  rig.write({ "rig.yaml": rigYaml(rig.url, settings) });
  const reasonOn = async (day: string) =>
    (await rig.json("fire a", { now: `${day}T07:00Z` })).reason;
  expect(await reasonOn("2027-03-30")).toBeNull();
  expect(await reasonOn("2027-03-31")).toContain("budget.cost_per_month");
  expect(await reasonOn("2027-04-01")).toBeNull();
});

test.each([
  ["a newer format", { format: 99 }, "Upgrade cronrig"],
  ["another rig", { rig: "other" }, 'belongs to the rig "other"'],
])("a root of %s is refused, and left as it is", async (_, change, words) => {
  const rig = makeRig({ "jobs/a.yaml": logger() });
  await rig.json("run a");
  const identity = JSON.parse(readFileSync(join(rig.root, "root.json"), "utf8"));
  writeFiles(rig.root, { "root.json": JSON.stringify({ ...identity, ...change }) });
  const before = filesIn(rig.root);
  for (const line of ["fire a", "run a", "status"]) {
    const { stderr, failed } = await rig.cli(line, IN_WINDOW);
    expect([failed, stderr]).toEqual([true, expect.stringContaining(words)]);
  }
  expect(filesIn(rig.root)).toEqual(before);
});

test("a second checkout writes to the default root only if it names it", async () => {
  const rig = makeRig({ "jobs/a.yaml": logger() });
  const unnamed = { env: { CRONRIG_ROOT: undefined } };
  const clone = join(rig.base, "clone");
  cpSync(rig.dir, clone, { recursive: true });
  const root = join(rig.home, ".local/state/cronrig/test");
  // Naming the root claims nothing, and does not stop a checkout from claiming it later.
  await rig.json(["run", "a", "--rig", clone, "--root", root]);
  expect((await rig.json("run a", unnamed)).outcome).toBe("committed");
  const refused = await rig.json(["run", "a", "--rig", clone], unnamed);
  expect([refused.exit, refused.error]).toEqual([2, expect.stringContaining("the checkout at")]);
  expect((await rig.json(["run", "a", "--rig", clone, "--root", root])).outcome).toBe("committed");
});
