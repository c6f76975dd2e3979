// Eight real writers share a counter, while signals strike them and restic backs them up.
import { existsSync, readdirSync, readFileSync, watch } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { SEED, seeded } from "../store/support/faults.ts";
import { makeRig, rigYaml, type TestRig } from "../support/rig.ts";
import { checkCounter, COUNTER_JOB, COUNTER_SEEDS } from "./support/counter.ts";

const COMMITS = 1000;
const JOBS = [..."abcdefgh"];
/** A lock is stale after at most five seconds. */
const FREEZE_MS = 6500;
const BETWEEN_BACKUPS_MS = 8000;
const WITH_PASSWORD = { env: { RESTIC_PASSWORD: "only for this test" } };

type Child = ReturnType<TestRig["cli"]>;

/**
 * Most of a process's life is Node starting up, so a signal is timed from the moment that its run
 * is marked open, just before the commit.
 */
function strikeAtRandom(
  rig: TestRig,
  running: Map<string, Child>,
  onFreeze: (job: string) => void,
) {
  const random = seeded(SEED);
  const struck = { kills: 0, freezes: 0 };
  const watcher = watch(join(rig.root, "open"), async (_, marker) => {
    const [job] = String(marker).split("@");
    const child = running.get(job);
    if (!existsSync(join(rig.root, "open", String(marker))) || random.below(6) > 0) return;
    await delay(random.below(40));
    if (running.get(job) !== child) return;
    if (random.below(2) === 0) {
      if (child?.kill("SIGKILL")) struck.kills += 1;
    } else if (child?.kill("SIGSTOP")) {
      struck.freezes += 1;
      onFreeze(job);
      await delay(FREEZE_MS + random.below(1000));
      child.kill("SIGCONT");
    }
  });
  onTestFinished(() => watcher.close());
  return { struck, stop: () => watcher.close() };
}

test("1,000 commits under SIGKILL, SIGSTOP and backups lose and double nothing", async () => {
  const jobs = Object.fromEntries(JOBS.map((job) => [`jobs/${job}.yaml`, COUNTER_JOB]));
  const rig = makeRig({ ...jobs, ...COUNTER_SEEDS });
  const backup = { repository: join(rig.base, "repository"), password: "RESTIC_PASSWORD" };
  rig.write({ "rig.yaml": rigYaml(undefined, { backup }) });
  expect((await rig.json("backup --init", WITH_PASSWORD)).exit).toBe(0);
  const first = await rig.json("run a");
  expect(first).toMatchObject({ outcome: "committed" });

  const acknowledged = new Set<string>([first.id]);
  const surprises: string[] = [];
  const going = () => acknowledged.size < COMMITS && surprises.length === 0;
  const running = new Map<string, Child>();
  const giveUpOn = new Map<string, () => void>();
  const endings: Promise<void>[] = [];

  async function hearOut(child: Child) {
    const { signal, stdout, stderr } = await child;
    if (signal === "SIGKILL") return;
    const run = stdout === "" ? {} : JSON.parse(stdout);
    if (run.outcome === "committed") acknowledged.add(run.id);
    else if (run.outcome !== "busy") surprises.push(stdout + stderr);
  }

  /** It does not wait for a frozen process: the next takes over its lock and its run. */
  async function writer(job: string) {
    while (going()) {
      const child = rig.cli(`run ${job} --json`);
      running.set(job, child);
      const ending = hearOut(child);
      endings.push(ending);
      await Promise.race([ending, new Promise<void>((resolve) => giveUpOn.set(job, resolve))]);
    }
  }

  /** Each is restored at once, since retention keeps only a day's last snapshot. */
  async function backUpAndRestore() {
    const restored: string[] = [];
    while (going()) {
      const snapshot = await rig.json("backup", WITH_PASSWORD);
      const root = join(rig.base, `restored-${restored.length}`);
      const result = snapshot.exit
        ? snapshot
        : await rig.json(["restore", snapshot.id, "--root", root], WITH_PASSWORD);
      if (result.exit) surprises.push(JSON.stringify(result));
      restored.push(root);
      if (going()) await delay(BETWEEN_BACKUPS_MS);
    }
    return restored;
  }

  const { struck, stop } = strikeAtRandom(rig, running, (job) => giveUpOn.get(job)?.());
  const [restored] = await Promise.all([backUpAndRestore(), ...JOBS.map(writer)]);
  stop();
  await Promise.all(endings);
  expect(surprises).toEqual([]);
  for (const job of JOBS) await hearOut(rig.cli(`run ${job} --json`));
  expect(surprises).toEqual([]);

  const runs = checkCounter(rig.root);
  expect([...acknowledged].filter((id) => !runs.includes(id))).toEqual([]);
  expect(readdirSync(join(rig.root, "staging"))).toEqual([]);
  const log = (root: string) => readFileSync(join(root, "state/log.jsonl"), "utf8");
  for (const root of [rig.root, ...restored]) {
    checkCounter(root);
    expect(log(rig.root).startsWith(log(root))).toBe(true);
    const verdict = await rig.json(["verify", "--root", root]);
    expect(verdict).toMatchObject({ ok: true, problems: [], edits: [] });
  }

  const unacknowledged = runs.length - acknowledged.size;
  const figures = { commits: runs.length, ...struck, unacknowledged, snapshots: restored.length };
  process.stdout.write(`${JSON.stringify(figures)}\n`);
  expect(Math.min(struck.kills, struck.freezes)).toBeGreaterThan(20);
  expect(restored.length).toBeGreaterThan(1);
}, 900_000);
