import { expect, test } from "vitest";
import { SAYING } from "../support/rig.ts";
import { at, talkingRig } from "../support/talking-rig.ts";

const job = (prompt: string, line: string) => ({
  "jobs/a.yaml": {
    files: { read: ["notes/*"], write: ["log"] },
    steps: [
      { id: "notes", read: { glob: "notes/*" } },
      { id: "fresh", unseen: { items: "{{notes}}", key: "path" } },
      { id: "kept", ask: { text: "always", schema: SAYING } },
      { id: "said", ask: { text: `${prompt}{{#each fresh}} {{text}}{{/each}}`, schema: SAYING } },
      { append: { path: "log", text: `${line} {{said.text}}\n` } },
      { send: { to: "ops", text: "{{date}}" } },
    ],
  },
});

async function ranOnce() {
  const rig = await talkingRig(job("sum", "-"));
  rig.edit({ "notes/1": "tides", log: "start\n" });
  const { id } = await rig.json("run a", at("01T07:00"));
  rig.edit({ "notes/1": "edited since", "notes/2": "added since" });
  return { ...rig, id };
}

test("an unchanged job does the same, whatever the state has become", async () => {
  const rig = await ranOnce();
  const result = await rig.json(`replay ${rig.id}`);
  expect([result.same, result.exit, rig.model.requests.length, rig.heard().length]).toEqual([
    true,
    0,
    2,
    1,
  ]);
});

test("an edited step shows as a difference, and commits nothing", async () => {
  const rig = await ranOnce();
  rig.write(job("sum", "*"));
  const { differences, exit } = await rig.json(`replay ${rig.id}`);
  expect([exit, differences]).toEqual([
    1,
    [{ what: "log", diff: expect.stringContaining("-- sum tides\n+* sum tides") }],
  ]);
  expect(rig.state("log")).toBe("start\n- sum tides\n");
});

test("an edited prompt is asked only with --live, and only that one", async () => {
  const rig = await ranOnce();
  rig.write(job("recap", "-"));
  expect((await rig.json(`replay ${rig.id}`)).run.reason).toMatch(
    /^said: the journal has no answer.*--live/,
  );
  expect(rig.model.requests).toHaveLength(2);
  expect((await rig.cli(`replay ${rig.id} --live`)).stdout).toContain("+- recap tides");
  expect(rig.model.requests.slice(2).map(({ prompt }) => prompt)).toEqual(["recap tides"]);
});

test("a filter that is widened before unseen shows what it would now let through", async () => {
  const above = (least: number) => ({
    "jobs/a.yaml": {
      steps: [
        { id: "good", pick: { items: [9, 5], where: `(gt item ${least})` } },
        { id: "fresh", unseen: { items: "{{good}}" } },
        { send: { to: "ops", text: "{{join fresh}}" } },
      ],
    },
  });
  const rig = await talkingRig(above(7));
  await rig.cli("run a");
  expect((await rig.json("replay a")).same).toBe(true);
  rig.write(above(3));
  expect((await rig.cli("replay a")).stdout).toContain("-9\n+9, 5");
});
