import { join } from "node:path";
import { expect, test } from "vitest";
import { makeRig, rigYaml } from "../support/rig.ts";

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
