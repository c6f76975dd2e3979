import { appendFileSync, cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { httpError, modelServer } from "../support/model-server.ts";
import { makeRig, REPOSITORY } from "../support/rig.ts";
import { at } from "../support/talking-rig.ts";

const FIXTURE = join(REPOSITORY, "test/fixtures/format-1");
const LOG = "ash: one\nby hand\nbirch: two\n";

test("a root of format 1 opens, and its work goes on where it stopped", async () => {
  const rig = makeRig();
  cpSync(join(FIXTURE, "rig"), rig.dir, { recursive: true });
  appendFileSync(join(rig.dir, "rig.yaml"), `mounts: { logs: "${join(rig.dir, "logs")}" }\n`);
  cpSync(join(FIXTURE, "root"), rig.root, { recursive: true });
  const hook = await modelServer(() => httpError(200, "ok"));
  await rig.cli("secret set HOOK", { input: `${hook.url}/hook\n` });
  const then = at("02T07:30");

  expect(await rig.json("verify", then)).toMatchObject({ ok: true, edits: [] });
  expect((await rig.json("status", then)).jobs).toMatchObject([
    { job: "post", last: { outcome: "waiting" } },
    { job: "tell", last: { outcome: "committed" } },
    { job: "watch", last: { outcome: "committed" } },
  ]);
  expect(await rig.json("runs", then)).toHaveLength(4);
  expect((await rig.cli("show watch", then)).stdout).toMatch(/Sum up: two[^]*\+birch: two/);
  expect((await rig.json("show log.md", then)).versions).toMatchObject([
    { cause: "run" },
    { cause: "hand" },
    { cause: "run" },
  ]);
  expect((await rig.json("show log.md --print 1", then)).text).toBe("ash: one\n");

  // The marks and the cursor hold: only the third item and the third line are new.
  appendFileSync(join(rig.dir, "logs/app.log"), "three\n");
  await rig.cli("sweep", then);
  expect(hook.requests.map(({ body }) => body.text)).toEqual(["queued in format 1"]);
  expect((await rig.json("fire watch", at("03T07:00"))).outcome).toBe("committed");
  expect(rig.state("log.md")).toBe(`${LOG}cedar: three\n`);
  await rig.cli("approve post", at("03T08:00"));
  expect(rig.state("post.md")).toBe("approved\n");
  expect(await rig.json("verify", at("03T08:01"))).toMatchObject({ ok: true, edits: [] });
});
