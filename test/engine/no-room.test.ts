import { execa } from "execa";
import { expect, test } from "vitest";
import { CRONRIG, makeRig } from "../support/rig.ts";
import { IN_WINDOW, job } from "./support.ts";

test("an attempt whose commit finds no room is not counted", async () => {
  const big = { write: { path: "big", text: "x".repeat(200_000) } };
  const rig = makeRig({ "jobs/a.yaml": job([big], { retry: { attempts: 1 } }) });
  const env = { HOME: rig.home, CRONRIG_ROOT: rig.root, CRONRIG_NOW: IN_WINDOW.now };
  const words = ["-c", 'ulimit -f 64; exec "$@"', "sh", process.execPath, CRONRIG, "fire", "a"];
  const cramped = await execa("sh", words, { cwd: rig.dir, env, reject: false });
  expect(cramped.stderr).toContain("size limit");
  expect((await rig.json("fire a", IN_WINDOW)).outcome).toBe("committed");
});
