import { expect, onTestFinished, test } from "vitest";
import { rigYaml } from "../support/rig.ts";
import { bootVps, HOME } from "./support/vps.ts";
import { askingJob, initRig, installCronrig } from "./support/vps/rigs.ts";

test("the backup's unit logs a failure as an error, and then makes a snapshot that restores", async () => {
  const vps = await bootVps({ docker: false });
  onTestFinished(() => vps.dispose());
  await installCronrig(vps);
  const backup = { repository: `${HOME}/repository`, password: "PASSWORD" };
  const rig = await initRig(vps, "kept", {
    "rig.yaml": rigYaml(undefined, { name: "kept", runtime: "host", backup }),
    "jobs/note.yaml": askingJob({}),
  });
  await rig.setSecret("PASSWORD", "pa$word #1");
  await rig.deploy();
  await rig.sh("cronrig run note");
  const unit = rig.unit("backup");
  const start = () => rig.sh(`systemctl --user start ${unit}.service`, { reject: false });
  expect((await rig.sh(`systemctl --user is-active ${unit}.timer`)).stdout).toBe("active");

  await start();
  const errors = async () => (await rig.sh("journalctl --user --priority err --output cat")).stdout;
  await expect.poll(errors, { timeout: 20_000 }).toContain("cronrig backup --init");
  expect((await rig.json("status")).problems).toEqual([
    expect.stringContaining("the last backup failed"),
  ]);

  await rig.sh("cronrig backup --init");
  expect((await start()).exitCode).toBe(0);
  expect(await rig.json("status")).toMatchObject({ ok: true, backup: { id: expect.any(String) } });
  expect((await rig.json("restore latest --check")).ok).toBe(true);
});
