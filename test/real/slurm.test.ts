import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { CRONRIG, makeRig, rigYaml, type TestRig } from "../support/rig.ts";
import { LOCAL, sandboxSuite } from "./support/sandbox-suite.ts";
import { type Cluster, startCluster } from "./support/slurm.ts";

const SOON = { timeout: 40_000, interval: 200 };
const SECRET = "a-secret-for-the-agent";

let cluster: Cluster;
let firstJob = 0;
beforeAll(async () => void (cluster = await startCluster()));
afterAll(() => cluster?.stop());
beforeEach(async () => {
  await cluster.revive();
  firstJob = 0;
  firstJob = Math.max(0, ...(await tasks()).map(({ id }) => id)) + 1;
});

/** Slurm's record of the present test's tasks. */
async function tasks(state = "all") {
  const lines = await cluster.run("squeue", "-h", `--states=${state}`, "--format=%i %j %N");
  return lines
    .split("\n")
    .map((line) => line.split(" "))
    .map(([id, name, node]) => ({ id: Number(id), name, node }))
    .filter(({ id, name }) => id >= firstJob && name?.startsWith("cronrig-"));
}

function commandLines() {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      return [readFileSync(`/proc/${pid}/cmdline`, "utf8")];
    } catch {
      return [];
    }
  });
}

/** Items from `held` on wait, where they are, until `release` is called. */
function fleet({ items = 12, parallel = 4, held = 99, sandbox = {}, optional = false }) {
  const script = `while [ $1 -ge ${held} ] && [ ! -e /run/state/go ]; do sleep 0.2; done
mkdir -p out; echo "item $1" > out/$1`;
  const command = ["sh", "-c", script, "fleet-agent", "{{item}}"];
  const settings = { type: "slurm", lend: ["/run/state"], ...sandbox };
  const each = {
    items: [...Array(items).keys()],
    parallel,
    optional,
    steps: [{ exec: { command } }],
  };
  return makeRig({
    "rig.yaml": rigYaml(undefined, { runtime: "host", sandbox: settings }),
    "jobs/a.yaml": { schedule: "0 7 * * *", files: { write: ["out/*"] }, steps: [{ each }] },
  });
}

const agents = () => commandLines().filter((line) => /^sh\0.*fleet-agent/s.test(line));
const leftOn = (node: string) => readdirSync(cluster.pathOn(node, "/tmp"));
const results = (rig: TestRig, count: number) =>
  expect([...Array(count).keys()].map((item) => rig.state(`out/${item}`))).toEqual(
    [...Array(count).keys()].map((item) => `item ${item}\n`),
  );

function release() {
  const flag = cluster.pathOn("head", "/run/state/go");
  writeFileSync(flag, "");
  onTestFinished(() => rmSync(flag));
}

function oneTask(exec: object, sandbox = {}) {
  return makeRig({
    "rig.yaml": rigYaml(undefined, { sandbox: { type: "slurm", ...sandbox } }),
    "jobs/a.yaml": { files: { write: ["*"] }, steps: [{ exec }] },
  });
}

describe("as any back end", () =>
  sandboxSuite(() => ({
    ...LOCAL,
    shell: (script, options) => LOCAL.shell(`PATH='${cluster.env.PATH}'\n${script}`, options),
    settings: { sandbox: { type: "slurm" } },
    expose: (url) => cluster.expose(url),
    listTasks: "squeue --noheader --states=pending,running",
  })));

test("twelve tasks land on both nodes, one dies, and the run commits once with twelve", async () => {
  const rig = fleet({ held: 4, optional: true });
  const run = rig.json("run a", { env: cluster.env });
  await expect.poll(async () => [(await tasks()).length, agents().length], SOON).toEqual([8, 4]);
  expect((await tasks("running")).map(({ node }) => node).sort()).toEqual([
    "one",
    "one",
    "two",
    "two",
  ]);
  for (const node of ["one", "two"]) expect(existsSync(cluster.pathOn(node, rig.root))).toBe(false);

  await cluster.kill("two");
  release();
  expect(await run).toMatchObject({ outcome: "committed" });
  results(rig, 12);
  expect(new Set((await tasks()).map(({ name }) => name)).size).toBe(12);
  expect(await tasks("completed")).toHaveLength(12);
  expect(leftOn("one")).toEqual([]);
});

test("a killed runner leaves no task, running or queued, and only unfinished items resume", async () => {
  const rig = fleet({ items: 9, parallel: 6, held: 3 });
  const options = { env: cluster.env, now: "2027-03-01T07:00:00Z" };
  const runner = rig.cli("fire a", options);
  await expect.poll(async () => [(await tasks()).length, agents().length], SOON).toEqual([9, 4]);
  expect(await tasks("pending")).toHaveLength(2);
  runner.kill("SIGKILL");
  await expect.poll(() => tasks("pending,running,completing"), SOON).toEqual([]);
  expect([...agents(), ...leftOn("one"), ...leftOn("two")]).toEqual([]);

  release();
  expect(await rig.json("fire a", options)).toMatchObject({ outcome: "committed" });
  results(rig, 9);
  expect(await tasks()).toHaveLength(9 + 6);
  await rig.cli("sweep", options);
  expect(readdirSync(join(rig.root, "scratch"))).toEqual([]);
});

test("a run that is itself a batch job resumes from its journal when requeued", async () => {
  const rig = fleet({ items: 4, parallel: 1, held: 2 });
  const log = join(rig.base, "log");
  const fire = `${process.execPath} ${CRONRIG} fire a --rig ${rig.dir} --root ${rig.root}`;
  const id = await cluster.run(
    "sbatch",
    ...["--parsable", "--requeue", "--partition=head", `--output=${log}`, "--open-mode=append"],
    `--export=HOME=${rig.home},PATH=/usr/bin,CRONRIG_NOW=2027-03-01T07:00:00Z`,
    `--wrap=exec ${fire}`,
  );
  await expect.poll(async () => [(await tasks()).length, agents().length], SOON).toEqual([3, 1]);
  await cluster.run("scontrol", "requeue", id);
  await expect.poll(agents, SOON).toEqual([]);
  expect(rig.state("out/0")).toBeUndefined();

  release();
  const state = () => cluster.run("squeue", "-h", "--states=all", `--job=${id}`, "--format=%T");
  await expect.poll(state, SOON).toBe("COMPLETED");
  results(rig, 4);
  expect(await tasks()).toHaveLength(3 + 2);
  expect(readFileSync(log, "utf8").match(/committed/g)).toHaveLength(1);
});

test("the rig sets a task's resources, and its secret is on no command line or record", async () => {
  const script = 'until [ -e /run/state/go ]; do sleep 0.2; done; printf %s "$KEY" | wc -c > size';
  const rig = oneTask(
    { command: ["sh", "-c", script, "fleet-agent"], secrets: ["KEY"] },
    { partition: "single", cpus: 2, memory: "300M", time: "90s", lend: ["/run/state"] },
  );
  await rig.cli("secret set KEY", { input: SECRET });
  const run = rig.json("run a", { env: cluster.env });
  await expect.poll(agents, SOON).toHaveLength(1);
  const record = await cluster.run("scontrol", "show", "job", `${(await tasks())[0].id}`);
  for (const fact of ["Partition=single", "CPUs/Task=2", "mem=300M", "TimeLimit=00:02:00"]) {
    expect(record).toContain(fact);
  }
  expect([record, ...commandLines()].join()).not.toContain(SECRET);
  const disks = ["/run", "/tmp"].map((folder) => cluster.pathOn("one", folder));
  const search = await execa("grep", ["-rlsf-", ...disks], { input: SECRET, reject: false });
  expect(search.stdout).toBe("");

  release();
  expect(await run).toMatchObject({ outcome: "committed" });
  expect(rig.state("size")).toBe(`${SECRET.length}\n`);
});

test("every byte survives the journey, both ways", async () => {
  const bytes = randomBytes(6_000_000);
  const rig = oneTask({ command: ["sh", "-c", "cp /agents/blob 'a blob'; cat /agents/blob"] });
  rig.write({ "agents/blob": bytes });
  expect(await rig.json("run a", { env: cluster.env })).toMatchObject({ outcome: "committed" });
  expect(readFileSync(join(rig.root, "state/a blob")).equals(bytes)).toBe(true);
});

test("an agent is driven over ACP, and what it made comes back", async () => {
  const agent = `const answers = {
      initialize: { protocolVersion: 1 },
      "session/new": { sessionId: "only" },
      "session/prompt": { stopReason: "end_turn" },
    };
    readline.createInterface(process.stdin).on("line", (line) => {
      const { id, method, params } = JSON.parse(line);
      if (params.prompt) fs.writeFileSync("heard", params.prompt[0].text);
      console.log(JSON.stringify({ jsonrpc: "2.0", id, result: answers[method] }));
    });
    setInterval(() => {}, 1000);`;
  const text = "新".repeat(50_000);
  const rig = oneTask({ command: ["node", "-e", agent], acp: { text } });
  expect(await rig.json("run a", cluster)).toMatchObject({ outcome: "committed" });
  expect(rig.state("heard")).toBe(text);
});

test("a task at Slurm's time limit is not tried again, and the next clears its folder", async () => {
  const settings = { time: "5m", partition: "single" };
  const rig = oneTask({ command: ["sh", "-c", "sleep 600; :", "fleet-agent"] }, settings);
  const run = rig.json("run a", cluster);
  await expect.poll(agents, SOON).toHaveLength(1);
  await cluster.run("scontrol", "update", `job=${(await tasks())[0].id}`, "EndTime=now+1");
  expect(JSON.stringify(await run)).toContain("Raise sandbox.time");
  expect(await tasks()).toHaveLength(1);
  expect(agents()).toEqual([]);

  for (const name of leftOn("one")) utimesSync(cluster.pathOn("one", `/tmp/${name}`), 0, 0);
  await oneTask({ command: ["true"] }, settings).cli("run a", cluster);
  expect(leftOn("one")).toEqual([]);
});

test("a NUL in a variable cannot become an option of the sandbox", async () => {
  const rig = oneTask({ command: ["true"], env: { A: "a\0--share-net" } });
  expect(JSON.stringify(await rig.json("run a", cluster))).toContain("holds a NUL");
  expect(await tasks("pending,running")).toEqual([]);
});

test.each([
  [{ partition: "absent" }, "Slurm refused (invalid partition"],
  [{ memory: "9T" }, "Slurm refused ("],
  [{ lend: ["/absent"] }, "a Slurm node cannot run agents"],
])("%o fails at once with the reason", async (sandbox, reason) => {
  const { stdout, stderr } = await oneTask({ command: ["true"] }, sandbox).cli("run a", cluster);
  expect(stdout + stderr).toContain(reason);
});

test("a task that is still queued at its timeout is withdrawn", async () => {
  await cluster.run("scontrol", "update", "partition=single", "state=down");
  onTestFinished(
    async () => void (await cluster.run("scontrol", "update", "partition=single", "state=up")),
  );
  const rig = oneTask({ command: ["true"], timeout: "2s" }, { partition: "single" });
  const { stdout, stderr } = await rig.cli("run a", cluster);
  expect(stdout + stderr).toContain("timeout of 2s");
  expect(await tasks("pending,running")).toEqual([]);
});

test.each([
  ["agents", "Slurm has the nodes one,two"],
  ["absent", "Slurm has no nodes in that partition"],
])("doctor looks at the partition %s", async (partition, detail) => {
  const { stdout } = await oneTask({ command: ["true"] }, { partition }).cli("doctor", cluster);
  expect(stdout).toContain(detail);
});
