import { join } from "node:path";
import { expect, test } from "vitest";
import { job } from "../engine/support.ts";
import { makeRig, rigYaml } from "../support/rig.ts";
import { at } from "../support/talking-rig.ts";

test("a backlog that the next run cannot clear is a warning", async () => {
  const lines = (count: number) => "123456789\n".repeat(count);
  const steps = [{ tail: { mount: "logs", path: "app.log", max_bytes: 20 } }];
  const rig = makeRig({ "jobs/a.yaml": { steps }, "logs/app.log": lines(1) });
  rig.write({ "rig.yaml": rigYaml(undefined, { mounts: { logs: join(rig.dir, "logs") } }) });
  const warningsOfRun = async () => {
    const { id } = await rig.json("run a");
    return (await rig.json(`show ${id}`)).warnings;
  };
  expect(await warningsOfRun()).toEqual([]);

  rig.write({ "logs/app.log": lines(7) });
  expect(await warningsOfRun()).toEqual([expect.stringContaining("40 B still unread")]);
  expect(await warningsOfRun()).toEqual([]);
});

test("a log that is named by date is read whole, across days and days off", async () => {
  const steps = [
    { id: "log", tail: { mount: "logs", path: "app-{{date}}.log", max_bytes: 16 } },
    { append: { path: "seen", text: "{{log.text}}" } },
  ];
  const rig = makeRig({ "jobs/a.yaml": job(steps), "logs/app-2027-03-01.log": "one\n" });
  rig.write({ "rig.yaml": rigYaml(undefined, { mounts: { logs: join(rig.dir, "logs") } }) });
  await rig.cli("run a", at("01T23:00"));
  rig.write({ "logs/app-2027-03-01.log": "one\ntwo\n" });
  expect((await rig.json("run a", at("02T00:00"))).outcome).toBe("committed");

  const long = "three\nfour\nfive\nsix\nseven\n";
  rig.write({ "logs/app-2027-03-03.log": long, "logs/app-2027-03-04.log": "eight and nine\n" });
  for (const hour of [1, 2, 3, 4]) await rig.cli("run a", at(`04T0${hour}:00`));
  expect(rig.state("seen")).toBe(`one\ntwo\n${long}eight and nine\n`);
  expect((await rig.json("show a")).warnings).toEqual([]);
});
