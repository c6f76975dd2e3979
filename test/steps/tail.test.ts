import { rmSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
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

test.each(["app-{{date}}.log", "{{date}}/app.log"])("%s is one log, across days", async (path) => {
  const steps = [
    { id: "log", tail: { mount: "logs", path, max_bytes: 16 } },
    { append: { path: "seen", text: "{{log.text}}" } },
  ];
  const on = (day: number) => `logs/${path.replace("{{date}}", `2027-03-0${day}`)}`;
  const rig = makeRig({ "jobs/a.yaml": job(steps, { retry: { attempts: 1 } }), [on(1)]: "one\n" });
  rig.write({ "rig.yaml": rigYaml(undefined, { mounts: { logs: join(rig.dir, "logs") } }) });
  await rig.cli("run a", at("01T23:00"));
  expect((await rig.json("run a", at("02T00:00"))).outcome).toBe("committed");

  const long = "three\nfour\nfive\nsix\nseven\n";
  rig.write({ [on(1)]: "one\nlate", [`${on(3)}.gz`]: gzipSync(long), [on(4)]: "eight and nine\n" });
  for (const hour of [1, 2, 3, 4]) await rig.cli("run a", at(`04T0${hour}:00`));
  await rig.cli("run a --slot 2027-03-01T07:00", at("04T05:00"));
  expect(rig.state("seen")).toBe(`one\nlate\n${long}eight and nine\n`);
  expect((await rig.json("show a")).warnings).toEqual([]);

  rmSync(join(rig.dir, "logs"), { recursive: true });
  expect((await rig.json("run a", at("05T00:00"))).reason).toContain("there is no plain file");
});
