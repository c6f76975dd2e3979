import { setTimeout as delay } from "node:timers/promises";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { answer } from "../support/model-server.ts";
import { type Files, rigYaml } from "../support/rig.ts";
import { bootVps, until, type Vps } from "./support/vps.ts";
import { askingJob, dailyAt, initRig, installCronrig, NEVER } from "./support/vps/rigs.ts";

let vps: Vps;
beforeAll(async () => {
  vps = await bootVps();
  await installCronrig(vps);
});
afterAll(() => vps?.dispose());

async function deployed(name: string, runtime: string, url: string, jobs: Files) {
  const rig = await initRig(vps, name, { "rig.yaml": rigYaml(url, { name, runtime }), ...jobs });
  onTestFinished(async () => void (await rig.sh("cronrig uninstall", { reject: false })));
  await rig.deploy();
  return rig;
}

async function containers() {
  return (await vps.user("docker ps --all --format '{{.Names}}'")).stdout;
}

test("after a power cut, a run resumes inside its window and is missed outside it", async () => {
  let cut = false;
  const server = await vps.modelServer(({ prompt }) =>
    cut || prompt.endsWith("first") ? answer({ text: prompt }) : NEVER,
  );
  const prompts = () => server.requests.map(({ prompt }) => prompt);
  const later = { schedule: dailyAt(300) };
  const rig = await deployed("cut", "docker", server.url, { "jobs/long.yaml": askingJob(later) });

  const schedule = dailyAt(0);
  const closesMs = Date.now() + 30_000;
  const window = `${new Date().getUTCSeconds() + 30}s`;
  await rig.commit({
    "jobs/long.yaml": askingJob({ schedule }, ["long first", "long second"]),
    "jobs/short.yaml": askingJob({ schedule, window }, ["short first", "short second"]),
  });
  await rig.follow("Updating");
  await rig.sweep();
  await until("both runs to be half done", () => server.requests.length === 4);

  await vps.kill();
  cut = true;
  await delay(Math.max(closesMs - Date.now(), 0));
  await vps.boot();
  await vps.root("systemctl start user@1000.service");

  await rig.outcome("long", "committed");
  await rig.outcome("short", "missed");
  expect(prompts().slice(4)).toEqual(["long second"]);
  expect((await vps.user(`cat ${rig.root}/state/notes.md`)).stdout).toBe("long second");
  expect(await containers()).toBe("");
});

test("a slot waits for Docker to return, and runtime: host does not need it", async () => {
  const server = await vps.modelServer(() => answer({ text: "fine" }));
  const job = (minutes: number) => ({
    "jobs/note.yaml": askingJob({ schedule: dailyAt(minutes) }),
  });
  const rig = await deployed("patient", "docker", server.url, job(1.4));

  // A Docker that was only stopped would be started with the job.
  const override = ".config/systemd/user/docker.service.d";
  await vps.write(override, { "off.conf": "[Unit]\nAssertPathExists=/nonexistent\n" });
  await vps.user("systemctl --user daemon-reload; systemctl --user stop docker");

  const onHost = await deployed("plain", "host", server.url, job(0));
  await onHost.outcome("note", "committed");
  await onHost.follow("Start the timers", 1);

  await until(
    "the slot",
    async () => (await rig.property("note", "ActiveState")) === "failed",
    100_000,
  );
  const { ok, problems } = await rig.json("status");
  expect([ok, problems[0]]).toEqual([false, expect.stringContaining("Docker is down")]);
  expect(await rig.json("runs")).toEqual([]);

  await vps.user(
    `rm -r ${override}; systemctl --user daemon-reload; systemctl --user start docker`,
  );
  // A sweep leaves a unit alone for a few seconds after it has failed.
  await until("a sweep to start it", () => rig.sweep().then(() => server.requests.length === 2));
  await rig.outcome("note", "committed");
  expect((await rig.json("status")).problems).toEqual([]);
});

test("a hung job is stopped, leaves nothing behind, and its next slot runs", async () => {
  const asked = new Set<string>();
  const server = await vps.modelServer(({ prompt }) => {
    if (asked.has(prompt)) return answer({ text: "fine" });
    asked.add(prompt);
    return NEVER;
  });
  const settings = { schedule: "* * * * *", window: "20s", timeout: "10s", retry: { attempts: 1 } };

  /** The model ignores both jobs once. `frozen` is then stopped too, so only systemd can end it. */
  async function hang(runtime: string) {
    const rig = await deployed(runtime, runtime, server.url, {
      "jobs/ignored.yaml": askingJob(settings, [`${runtime} ignored`]),
      "jobs/frozen.yaml": askingJob(settings, [`${runtime} frozen`]),
    });
    await until("the first slot", () => asked.has(`${runtime} frozen`), 100_000);
    const inContainer = `docker top ${rig.unit("frozen")} | awk 'END { print $2 }'`;
    const pid =
      runtime === "host"
        ? await rig.property("frozen", "MainPID")
        : (await vps.user(inContainer)).stdout;
    await vps.user(`kill -STOP ${pid}`);

    const gone = async () => (await vps.user(`ps -p ${pid}`, { reject: false })).failed;
    await until("systemd to end the frozen runner", gone, 130_000);
    expect((await rig.outcome("ignored", "failed")).reason).toMatch(/time/);
    await rig.outcome("ignored", "committed");
    await rig.outcome("frozen", "committed");
    await rig.outcome("frozen", "missed");
  }
  await Promise.all([hang("docker"), hang("host")]);
  await until("no container", async () => (await containers()) === "", 15_000);
}, 400_000);
