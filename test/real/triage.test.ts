import { afterAll, beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { answer, httpError } from "../support/model-server.ts";
import { bootVps, HOME, type Vps } from "./support/vps.ts";
import { dailyAt, installCronrig, rigOn } from "./support/vps/rigs.ts";

let vps: Vps;
beforeAll(async () => {
  vps = await bootVps();
  await installCronrig(vps);
});
afterAll(() => vps?.dispose());

test("the triage template sees each line of a rotated log once, from a container", async () => {
  const model = await vps.modelServer(({ prompt }) =>
    answer({ summary: "Seen.", severity: prompt.includes("line-3") ? "urgent" : "routine" }),
  );
  const hook = await vps.modelServer(() => httpError(200, "ok"));
  await vps.user(`cronrig init watch --template triage; git init watch
    mkdir logs; echo line-1 >logs/error.log`);
  const rig = rigOn(vps, "watch");
  const source = async (path: string) => parse((await rig.sh(`cat ${path}`)).stdout);
  await rig.commit({
    "rig.yaml": {
      ...(await source("rig.yaml")),
      timezone: "UTC",
      models: { default: { api: "openai", url: model.url, model: "m" } },
      mounts: { logs: `${HOME}/logs` },
    },
    // No timer may read a line between the steps below.
    "jobs/triage.yaml": { ...(await source("jobs/triage.yaml")), schedule: dailyAt(300) },
  });
  await rig.setSecret("OPS_WEBHOOK", hook.url);
  await rig.sh("cronrig install");

  for (const change of [
    "true",
    "echo line-2 >>error.log; mv error.log error.log.1; printf 'line-3\\nline-' >error.log",
    "true",
    "echo 4 >>error.log; mv error.log.{1,2}; cp error.log{,.1}; gzip error.log.?; echo line-5 >error.log",
  ]) {
    await vps.user(`cd logs; ${change}`);
    expect((await rig.sh("cronrig run triage")).stderr).toContain("in its container");
  }
  expect(model.requests.map(({ prompt }) => prompt.match(/line-\d*/g))).toEqual([
    ["line-1"],
    ["line-2", "line-3"],
    ["line-4", "line-5"],
  ]);
  expect(hook.requests.map(({ body }) => body.text)).toEqual([expect.stringContaining("Seen.")]);
  expect((await rig.json("status")).problems).toEqual([]);
});
