import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { job } from "../engine/support.ts";
import { makeRig, rigYaml, SAYING, scratch } from "../support/rig.ts";

function rigOf(exec: object, settings: object = {}, later: object[] = []) {
  return makeRig({
    "rig.yaml": rigYaml(undefined, { runtime: "host", ...settings }),
    "jobs/a.yaml": job([{ id: "agent", exec: { command: ["true"], ...exec } }, ...later]),
  });
}

/** A command that leaves a mark if it is ever run unconfined. */
function marking() {
  const mark = join(scratch(), "mark");
  return { command: ["/bin/sh", "-c", `echo >${mark}`], ran: () => existsSync(mark) };
}

test.each([
  ["the repo app", { repos: { app: { type: "github", name: "acme/app", token: "GUARDED" } } }],
  ["the channel ops", { channels: { ops: { type: "slack", url: { secret: "GUARDED" } } } }],
  ["backups", { backup: { repository: "/backup", password: "GUARDED" } }],
  ["backups", { backup: { repository: "/backup", password: "OTHER", secrets: ["GUARDED"] } }],
])("validate refuses a secret that is for %s", async (use, settings) => {
  const rig = rigOf({ secrets: ["MODEL_KEY", "GUARDED"] }, settings);
  const { exitCode, stdout, stderr } = await rig.cli("validate");
  expect(exitCode).not.toBe(0);
  expect(stdout + stderr).toContain(`GUARDED is for ${use}, and no agent may have it`);
  expect(stdout + stderr).not.toContain("MODEL_KEY is for");
});

test.each([
  [{ image: "box/Dockerfile" }, "there is no box/Dockerfile in the rig"],
  [{ timeout: "20h" }, "Raise the job's timeout too"],
])("validate refuses %j", async (exec, problem) => {
  const { stdout, stderr } = await rigOf(exec).cli("validate");
  expect(stdout + stderr).toContain(problem);
});

test("without bubblewrap it runs nothing, and says what to install", async () => {
  const { command, ran } = marking();
  const rig = rigOf({ command });
  const run = await rig.json("run a", { env: { PATH: scratch() } });
  expect(run.outcome).toBe("failed");
  expect(run.reason).toContain("apt-get install bubblewrap");
  expect(ran()).toBe(false);
  expect(readdirSync(join(rig.root, "scratch"))).toEqual([]);
});

const hasDocker = existsSync(`/run/user/${process.getuid?.()}/docker.sock`);
test.skipIf(hasDocker)("without Docker it runs nothing, and says what to install", async () => {
  const { command, ran } = marking();
  const rig = rigOf({ command }, { runtime: "docker" });
  const run = await rig.json("run a");
  expect(run.outcome).toBe("failed");
  expect(run.reason).toMatch(/needs rootless Docker.*install bubblewrap/);
  expect(ran()).toBe(false);
  expect(readdirSync(join(rig.root, "scratch"))).toEqual([]);
});

test.each([
  ["holds a NUL", "a\0b"],
  ["is too long", "字".repeat(50_000)],
])("a variable or an argument that %s is refused", async (_, text) => {
  const steps = (exec: object) => job([{ id: "note", read: { path: "note" } }, { exec }]);
  const rig = rigOf({});
  rig.write({
    "jobs/a.yaml": steps({ command: ["true"], env: { TASK: "{{note.text}}" } }),
    "jobs/b.yaml": steps({ command: ["true", "{{note.text}}"] }),
    "seeds/note": text,
  });
  expect((await rig.json("run a")).reason).toContain(
    "variable TASK is over 128 KiB, or holds a NUL",
  );
  expect((await rig.json("run b")).reason).toContain("argument is over 128 KiB, or holds a NUL");
});

test("a rehearsal runs no agent, and later steps get a result that fits", async () => {
  const { command, ran } = marking();
  const write = { write: { path: "said.md", text: "{{agent.result.text}}" } };
  const rig = rigOf({ command, schema: SAYING, secrets: ["MODEL_KEY"] }, {}, [write]);
  const { exitCode, stdout, stderr } = await rig.cli("rehearse", { env: { PATH: scratch() } });
  expect({ exitCode, stderr }).toMatchObject({ exitCode: 0 });
  expect(stdout).toContain("committed");
  expect(ran()).toBe(false);
});
