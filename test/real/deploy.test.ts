import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { answer, httpError, modelServer } from "../support/model-server.ts";
import { type Files, rigYaml } from "../support/rig.ts";
import { ADDRESS, bootVps, pageBlocks, until, USER, type Vps } from "./support/vps.ts";
import { askingJob, dailyAt, initRig, installCronrig, NEVER } from "./support/vps/rigs.ts";

const AWKWARD_SECRET = "pa$word #1";

let vps: Vps;
beforeAll(async () => {
  vps = await bootVps();
  await installCronrig(vps);
});
afterAll(() => vps?.dispose());

async function newRig(name: string, url: string | undefined, files: Files, more = {}) {
  const rig = await initRig(vps, name, { "rig.yaml": rigYaml(url, { name, ...more }), ...files });
  onTestFinished(async () => void (await rig.sh("cronrig uninstall", { reject: false })));
  return rig;
}

async function output(script: string) {
  return (await vps.user(script)).stdout;
}

/** A rig whose two jobs have a key each. `mine` is held at the model until it is let go. */
async function rigWithSecrets(runtime: string, schedule: string) {
  let letGo = () => {};
  const held = new Promise<void>((resolve) => (letGo = resolve));
  const server = await vps.modelServer(() => held.then(() => answer({ text: "ahoy" })));
  const model = { api: "openai", url: server.url, model: "test-model" };
  const models = { default: { ...model, key: "MINE" }, other: { ...model, key: "THEIRS" } };
  const jobs = {
    "jobs/mine.yaml": askingJob({ schedule }),
    "jobs/theirs.yaml": askingJob({ schedule: dailyAt(300), after: ["mine"] }, ["hi"], "other"),
  };
  const rig = await newRig(runtime, undefined, jobs, { runtime, models });
  await rig.setSecret("MINE", AWKWARD_SECRET);
  await expect(rig.deploy()).rejects.toThrow("cronrig secret set THEIRS");
  await rig.setSecret("THEIRS", "another value");
  await rig.sh("cronrig install");
  return { rig, server, letGo };
}

test("the page's own commands take the starter rig from nothing to timers", async () => {
  const steps = [pageBlocks("Make a rig")[0], ...pageBlocks("Start the timers")];
  const { stdout } = await vps.user(steps.join(""));
  expect(stdout).toContain("Nothing needs attention");
  expect(await output(pageBlocks("Logs")[0])).toContain("cronrig-my-rig-hello.timer");

  const inRig = (heading: string, block = 0) => output(`cd my-rig\n${pageBlocks(heading)[block]}`);
  await inRig("Pausing");
  expect(await output("cd my-rig; cronrig status")).toContain("paused");
  await inRig("Pausing", 1);
  expect(await output("cd my-rig; cronrig run hello")).toContain("committed");

  await inRig("Uninstalling");
  expect(await output("systemctl --user list-units --all --no-legend 'cronrig-*'")).toBe("");
  expect(await output("find .config/systemd .local/share/systemd -name 'cronrig-*'")).toBe("");
  expect(await output("ls .local/share/cronrig; docker images --quiet 'cronrig-*'")).toBe("");
  expect(await output("cat .local/state/cronrig/my-rig/state/words.md")).toMatch(/^- \d{4}-/);
});

test("a real timer commits a run behind walls, in a container and on the host", async () => {
  // Both wait for the same minute, which is far enough off for both to be installed by then.
  const schedule = dailyAt(1.75);
  const docker = await rigWithSecrets("docker", schedule);
  const host = await rigWithSecrets("host", schedule);
  const asked = () => docker.server.requests.length > 0 && host.server.requests.length > 0;
  await until("the timers", asked, 130_000);

  const pid = await host.rig.property("mine", "MainPID");
  const places = [
    {
      ...docker,
      enter: `docker exec ${docker.rig.unit("mine")}`,
      secrets: "/run/secrets",
      closed: ["/", "/etc", "/rig", "/opt/cronrig", "/run/secrets"],
    },
    {
      ...host,
      enter: `nsenter --target ${pid} --user --mount --preserve-credentials`,
      secrets: "~/.config/cronrig/host/secrets",
      closed: ["~", "~/host", "~/.local/share/cronrig/host/current/rig", docker.rig.root],
    },
  ];
  for (const { rig, enter, secrets, closed } of places) {
    expect(await output(`${enter} ls ${secrets}`)).toBe("MINE");
    await vps.user(`${enter} mkdir ${rig.root}/probe; rmdir ${rig.root}/probe`);
    for (const folder of closed) {
      await expect(vps.user(`${enter} mkdir ${folder}/probe`)).rejects.toThrow("Read-only");
    }
  }
  const status = await output(`${places[0].enter} cat /proc/self/status`);
  expect(status).toMatch(/^CapBnd:\s+0+$/m);
  expect(status).toMatch(/^NoNewPrivs:\s+1$/m);

  for (const { rig, server, letGo } of places) {
    letGo();
    const run = await rig.outcome("mine", "committed");
    expect(server.requests.map(({ headers }) => headers.authorization)).toEqual([
      `Bearer ${AWKWARD_SECRET}`,
    ]);
    expect(await output(`cat ${rig.root}/state/notes.md`)).toBe("ahoy");
    expect(await rig.json("status")).toMatchObject({
      problems: [],
      jobs: [{ job: "mine", last: { id: run.id, outcome: "committed" }, timer: "active" }, {}],
    });
    expect(await output(`cat ${(await rig.json("report")).path}`)).toContain("committed");

    const timer = `systemctl --user show --value -p LastTriggerUSec ${rig.unit("mine")}.timer`;
    expect(await output(timer)).toMatch(/\d\d:\d\d:\d\d/);
    const verify = `systemd-analyze --user verify ~/.config/systemd/user/${rig.unit("*")} 2>&1`;
    expect(await output(verify)).toBe("");
  }

  await until("no process of ours", async () => !/cronrig/.test(await output("ps -eo args")));
  expect(await output("docker ps --all --quiet")).toBe("");
  const listening = (await vps.root("ss --listening --tcp --udp --numeric --no-header")).stdout;
  expect(listening.split("\n").filter((line) => !line.includes(ADDRESS))).toEqual([]);
  expect(await output("journalctl --user")).not.toContain(AWKWARD_SECRET);
});

test("the journal has each line at its priority", async () => {
  const server = await vps.modelServer(({ prompt }, index) => {
    if (index === 0) return httpError(503, { error: { message: "overloaded" } });
    return prompt === "one" ? answer({ text: "fine" }) : httpError(400, { error: "refused" });
  });
  const job = askingJob({ schedule: dailyAt(0), retry: { backoff: "1s" } }, ["one", "two"]);
  const rig = await newRig("logs", server.url, { "jobs/noisy.yaml": job });
  await rig.deploy();
  await rig.outcome("noisy", "failed");

  const at = (level: string) =>
    output(`journalctl --user -t cronrig-logs -o cat -p ${level}..${level}`);
  expect(await at("info")).toContain("✓ answer0");
  expect(await at("warning")).toMatch(/^retrying in .*overloaded[^\n]*$/);
  expect(await at("err")).toMatch(/failed.*refused/s);
});

test("only `update` deploys, and one that fails leaves the old release", async () => {
  const server = await vps.modelServer(() => answer({ text: "fine" }));
  const job = { steps: [{ ask: { prompt: "note", schema: { type: "object" } } }] };
  const rig = await newRig("moving", server.url, {
    "jobs/note.yaml": job,
    "prompts/note.md": "old",
  });
  await rig.deploy();
  await rig.sh("git clone . ../upstream; git remote add origin ../upstream; git fetch origin");
  await rig.sh("git branch --set-upstream-to origin/main");
  const publish = (prompt: string) =>
    vps.user("cd upstream; cat >prompts/note.md; git commit --all -m Edit", { input: prompt });
  async function deployedPrompt() {
    await rig.sh("cronrig run note");
    return server.requests.at(-1)?.prompt;
  }
  const images = await output("docker images --all --quiet");

  await publish("new");
  await rig.sh("git pull");
  expect(await deployedPrompt()).toBe("old");
  expect(await rig.json("status")).toMatchObject({
    ok: false,
    problems: [expect.stringMatching(/DRIFT.*update/)],
  });

  expect((await rig.follow("Updating")).stderr).not.toContain("building");
  expect(await output("docker images --all --quiet")).toBe(images);
  expect(await deployedPrompt()).toBe("new");
  expect((await rig.json("status")).problems).toEqual([]);

  await publish("{{misspelt}}");
  await expect(rig.follow("Updating")).rejects.toThrow("prompts/note.md");
  await publish("newest");
  await expect(rig.sh("CRONRIG_BASE_IMAGE=Not/A/Name cronrig update")).rejects.toThrow(
    /failed: failed to solve.*--base/,
  );
  expect(await deployedPrompt()).toBe("new");

  await rig.follow("Rolling back");
  expect(await deployedPrompt()).toBe("old");
});

test("timers follow the jobs, and leave another rig's alone", async () => {
  // Every unit of the second rig has a name that the first could have chosen.
  const later = askingJob({ schedule: dailyAt(300) });
  const rig = await newRig("town", undefined, { "jobs/a.yaml": later, "jobs/b.yaml": later });
  const neighbour = await newRig("town-hall", undefined, { "jobs/a.yaml": later });
  await rig.deploy();
  await neighbour.deploy();
  const timers = async () =>
    (await output("systemctl --user list-timers --all 'cronrig-*'"))
      .match(/\S+(?=\.timer)/g)
      ?.sort();
  const theirs = ["cronrig-town-hall-a", "cronrig-town-hall-sweep"];

  await rig.commit({
    "jobs/a.yaml": askingJob({ schedule: dailyAt(-120) }),
    "jobs/b.yaml": { ...later, enabled: false },
  });
  await rig.follow("Updating");
  await rig.sweep();
  await rig.sh(`systemctl --user start ${rig.unit("a")}`);
  expect(await timers()).toEqual(["cronrig-town-a", ...theirs, "cronrig-town-sweep"]);
  expect(await rig.json("runs")).toEqual([]);
  expect((await rig.json("status")).problems).toEqual([]);

  await rig.commit({ "jobs/hall-a.yaml": later });
  await expect(rig.follow("Updating")).rejects.toThrow("is not this rig's");

  await rig.follow("Uninstalling");
  expect(await timers()).toEqual(theirs);
  expect(await neighbour.json("run a")).toMatchObject({ outcome: "committed" });
  expect((await neighbour.json("status")).problems).toEqual([]);
});

test("uninstall in mid-run leaves nothing running", async () => {
  const server = await vps.modelServer(() => NEVER);
  const jobs = { "jobs/note.yaml": askingJob({ schedule: dailyAt(0) }) };
  const rig = await newRig("leaving", server.url, jobs);
  await rig.deploy();
  await until("the run", () => server.requests.length > 0);

  await rig.follow("Uninstalling");
  expect(await output("systemctl --user list-units --all --no-legend 'cronrig-*'")).toBe("");
  expect(await output("docker ps --all --quiet; docker images --quiet cronrig-leaving")).toBe("");
  expect(server.requests).toHaveLength(1);
});

test("doctor works under su, and explains a model on 127.0.0.1", async () => {
  const server = await modelServer(() => answer({ text: "fine" }));
  const local = await vps.expose(server.url, "127.0.0.1");
  const rig = await newRig("sick", local, { "jobs/note.yaml": askingJob({}) });
  expect((await rig.json("doctor")).problems).toEqual([
    expect.stringMatching(/127\.0\.0\.1.*from a container.*runtime: host/),
  ]);

  await vps.root(pageBlocks("A local model server")[0]);
  const url = await vps.expose(server.url, "10.254.0.1");
  await vps.write("sick", { "rig.yaml": rigYaml(url, { name: "sick" }) });
  const doctor =
    "cd ~/sick; XDG_RUNTIME_DIR=/run/user/0 /opt/node/bin/node ~/.local/bin/cronrig doctor";
  const underSu = await vps.root(`CRONRIG_BASE_IMAGE=test-node su ${USER} --command '${doctor}'`);
  expect(underSu.stdout).toMatch(/systemd \S+ answers.*is rootless.*answers a container/s);

  await vps.root(`mv /var/lib/systemd/linger/${USER} /tmp/`);
  const { problems } = await rig.json("doctor");
  await vps.root(`mv /tmp/${USER} /var/lib/systemd/linger/`);
  expect(problems).toEqual([expect.stringContaining(`loginctl enable-linger ${USER}`)]);
});

test("timers and doctor use the proxy of the user's systemd", async () => {
  const proxy = await vps.modelServer(() => answer({ text: "by proxy" }));
  const setting = `HTTP_PROXY=${new URL(proxy.url).origin}`;
  await vps.user(pageBlocks("Proxies")[0].replace(/HTTPS_PROXY=\S+/, setting));
  onTestFinished(async () => {
    await vps.user("rm .config/environment.d/proxy.conf; systemctl --user daemon-reload");
  });
  const jobs = { "jobs/note.yaml": askingJob({ schedule: dailyAt(0), retry: { attempts: 1 } }) };
  const rig = await newRig("proxied", "http://model.invalid/v1", jobs);
  await rig.deploy();

  await rig.outcome("note", "committed", 30_000);
  expect((await rig.json("doctor")).problems).toEqual([]);
  expect(proxy.requests).toMatchObject([{ path: "http://model.invalid/v1/chat/completions" }]);
});
