import fs from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { modelServer } from "../support/model-server.ts";
import { type CliOptions, makeRig, rigYaml, SAYING, writeFiles } from "../support/rig.ts";

const CACHE = process.env.CRONRIG_TEST_CACHE ?? "/var/cache/cronrig-test";
const PASSWORD = "pa$word #1 of the backup";

const COUNT = {
  files: { read: ["count.json"], write: ["count.json"] },
  schedule: "0 7 * * *",
  steps: [
    { id: "count", read: { path: "count.json" } },
    { ask: { text: "Go on", schema: SAYING } },
    { write: { path: "count.json", json: "{{add count.json 1}}" } },
  ],
};

describe.each([
  ["0.14", "/usr/bin"],
  ["0.18", join(CACHE, "restic/bin")],
])("restic %s", (version, bin) => {
  const PATH = `${bin}:${process.env.PATH}`;

  /** A rig that has run once, with a repository. */
  async function backedRig({ init = true, more = {} } = {}) {
    const base = makeRig({ "jobs/count.yaml": COUNT, "seeds/count.json": "0" });
    const repository = join(base.base, "repository");
    const backup = { repository, password: "PASSWORD" };
    base.write({ "rig.yaml": rigYaml(undefined, { backup, ...more }) });
    const on = (options?: CliOptions) => ({ ...options, env: { PATH, ...options?.env } });
    const rig = {
      ...base,
      repository,
      cli: (line: string, options?: CliOptions) => base.cli(line, on(options)),
      json: (line: string, options?: CliOptions) => base.json(line, on(options)),
      restic: (...words: string[]) =>
        execa(join(bin, "restic"), ["--no-cache", "-r", repository, ...words], {
          env: { RESTIC_PASSWORD: PASSWORD },
        }),
      /** Runs a command whose restic first runs this shell code. */
      rigged(line: string, code: string) {
        writeFiles(base.base, { "shim/restic": `#!/bin/sh\n${code}\nexec ${bin}/restic "$@"\n` });
        fs.chmodSync(join(base.base, "shim/restic"), 0o755);
        return base.cli(line, { env: { PATH: `${base.base}/shim:${PATH}` } });
      },
    };
    await rig.cli("secret set PASSWORD", { input: PASSWORD });
    await rig.cli("run count");
    if (init) expect(await rig.cli("backup --init")).toMatchObject({ exitCode: 0 });
    return rig;
  }

  test("a lost root comes back whole and paused, and newer state needs confirming", async () => {
    const rig = await backedRig();
    expect((await rig.restic("version")).stdout).toContain(`restic ${version}`);
    rig.edit({ "notes/by hand.md": "kept\n" });
    const { id } = await rig.json("backup");
    expect((await rig.cli("status")).stdout).toContain("The last good backup is");
    expect((await execa("grep", ["-rlF", PASSWORD, rig.root], { reject: false })).stdout).toBe("");

    await rig.cli("run count");
    expect((await rig.json(`restore ${id} --check`)).ok).toBe(true);
    expect((await rig.cli(`restore ${id}`)).stderr).toContain(`--confirm ${rig.root}`);
    expect(rig.state("count.json")).toBe("2\n");
    const { previous } = await rig.json(`restore ${id} --confirm ${rig.root}`);
    expect(fs.readFileSync(join(previous, "state/count.json"), "utf8")).toBe("2\n");

    fs.rmSync(rig.root, { recursive: true });
    expect((await rig.json("restore latest")).paused).toEqual(["count"]);
    expect([rig.state("count.json"), rig.state("notes/by hand.md")]).toEqual(["1\n", "kept\n"]);
    expect((await rig.json("verify")).ok).toBe(true);
    expect((await rig.json("fire count", { now: "2099-03-01T07:00:00Z" })).outcome).toBe("skipped");
  });

  test("a snapshot of a damaged root is restored only on request", async () => {
    const rig = await backedRig();
    fs.rmSync(join(rig.root, "versions"), { recursive: true });
    expect((await rig.cli("backup")).stderr).toMatch(/does not count as good: versions/);
    fs.rmSync(rig.root, { recursive: true });
    expect((await rig.cli("restore latest")).stderr).toMatch(/is not sound: versions.*--damaged/);
    await rig.cli("restore latest --damaged");
    expect(rig.state("count.json")).toBe("1\n");
    await rig.cli(`reset --confirm ${rig.root} --backup latest`);
    expect(rig.state("count.json")).toBe("0");
  });

  test("a new root cannot bury the snapshots of a lost one, and the spend of both counts", async () => {
    const rig = await backedRig();
    const log = join(rig.root, "spend/2020-01.jsonl");
    fs.writeFileSync(log, "\nthe old box's line");
    const { id } = await rig.json("backup");
    fs.rmSync(rig.root, { recursive: true });
    await rig.cli("run count");
    fs.writeFileSync(log, "\nthe new box's");
    expect((await rig.cli("backup")).stderr).toContain("holds another root");
    // The two states are the same, and the two histories are not.
    expect((await rig.cli(`reset --confirm ${rig.root} --backup latest`)).stderr).toContain(
      "another round or root",
    );
    expect((await rig.cli("restore latest")).stderr).toContain("--confirm");
    expect((await rig.json(`restore latest --confirm ${rig.root}`)).id).toBe(id);
    expect(fs.readFileSync(log, "utf8")).toBe("\nthe old box's line\nthe new box's");

    fs.rmSync(rig.root, { recursive: true });
    await rig.cli("run count");
    await rig.cli("backup --take-over");
    expect(await rig.json("backup --list")).toMatchObject([{ kept: true }, { kept: false }]);
  });

  test("odd names, links and empty folders come back, and what cannot is named", async () => {
    const rig = await backedRig();
    const state = join(rig.root, "state");
    rig.edit({ "-a\n[é]*\\.md": "odd" });
    fs.mkdirSync(join(state, "empty"));
    fs.symlinkSync("../../home", join(state, "link"));
    const names = fs.readdirSync(state);
    const { id } = await rig.json("backup");
    fs.writeFileSync(Buffer.from(`${state}/caf\xe9`, "latin1"), "");
    expect((await rig.cli("backup")).stderr).toContain("its name is not UTF-8");
    fs.renameSync(state, join(rig.base, "elsewhere"));
    fs.symlinkSync(join(rig.base, "elsewhere"), state);
    expect((await rig.cli("backup")).stderr).toContain("state is a link");

    await rig.cli(`restore ${id} --confirm ${rig.root}`);
    expect(fs.readdirSync(state)).toEqual(names);
    expect(fs.readlinkSync(join(state, "link"))).toBe("../../home");
  });

  test("a damaged root behind two links is replaced where it lies, and its messages are held", async () => {
    const rig = await backedRig();
    const letter = { to: "chat", text: "Hello", job: null, run: null, at: "2027-01-01T00:00:00Z" };
    writeFiles(rig.root, { "outbox/1-0.json": JSON.stringify(letter), "backup.json": "{" });
    fs.renameSync(rig.root, join(rig.base, "real"));
    fs.symlinkSync("real", join(rig.base, "between"));
    fs.symlinkSync("between", rig.root);
    await rig.cli("backup");
    writeFiles(rig.root, { "root.json": "{", "ledger/000000001.json": "{" });
    expect((await rig.cli("restore latest")).stderr).toContain("root.json is damaged. Delete it");
    fs.rmSync(join(rig.root, "root.json"));
    expect((await rig.cli("restore latest")).stderr).toContain("may be no root at all");

    const { previous, held } = await rig.json(`restore latest --confirm ${rig.root}`);
    expect(previous).toContain("/real.before-");
    expect([held, fs.readdirSync(join(rig.root, "outbox"))]).toEqual([1, []]);
    expect((await rig.cli("outbox")).stdout).toContain("may have gone out already");
    expect((await rig.cli(`reset --confirm ${rig.root} --backup latest`)).stderr).toContain(
      "have not gone out",
    );
  });

  test("a slot that ran after the snapshot does not run again", async () => {
    const rig = await backedRig();
    await rig.cli("backup");
    const due = { now: "2099-03-01T07:00:00Z" };
    expect((await rig.json("fire count", due)).outcome).toBe("committed");
    await rig.cli(`restore latest --confirm ${rig.root}`, due);
    await rig.cli("resume --all", due);
    expect((await rig.json("fire count", due)).reason).toContain("before the restore");
    expect([rig.state("count.json"), (await rig.json("verify")).ok]).toEqual(["1\n", true]);
  });

  test("the default root comes back for a checkout at a new path", async () => {
    const rig = await backedRig();
    await rig.cli("backup");
    const moved = join(rig.base, "moved");
    fs.cpSync(rig.dir, moved, { recursive: true });
    const usual = { env: { CRONRIG_ROOT: undefined } };
    const { root } = await rig.json("restore latest", usual);
    await rig.cli("backup", usual);
    fs.rmSync(root, { recursive: true });
    await rig.cli(`restore latest --rig ${moved}`, usual);
    await rig.json(`reset --confirm ${root} --backup latest --rig ${moved}`, usual);
    expect((await rig.cli("run count", usual)).stderr).toContain(`the checkout at ${moved}`);
  });

  test("each failure is named, and shows in status until a backup works", async () => {
    const rig = await backedRig({ init: false });
    const missing = await rig.cli("backup", { env: { CRONRIG_LOG: "journal" } });
    expect(missing.stderr).toMatch(/^<3>cronrig: restic .*cronrig backup --init/);
    expect(fs.existsSync(rig.repository)).toBe(false);
    await rig.cli("backup --init");
    expect((await rig.cli("backup --init")).stderr).toContain("ready for use");

    await rig.cli("secret set PASSWORD", { input: "not the password" });
    expect((await rig.cli("backup")).stderr).toContain("wrong password");
    expect((await rig.json("status")).problems).toEqual([
      expect.stringContaining("the last backup failed"),
    ]);
    await rig.cli("secret set PASSWORD", { input: PASSWORD });
    expect((await rig.rigged("backup", '[ "$1" = backup ] && exit 0')).stderr).toContain(
      "made no snapshot",
    );
    expect((await rig.cli("restore 0123abcd")).stderr).toContain('has no snapshot "0123abcd"');
    await rig.cli("backup");
    expect((await rig.json("status")).ok).toBe(true);
    expect((await rig.json("status", { now: "2099-01-01T12:00:00Z" })).problems[0]).toContain(
      "has not been made",
    );
  });

  test("after a killed backup and its stale lock, the next one works and applies retention", async () => {
    const rig = await backedRig();
    await rig.cli("backup");
    const ours = ["--host=cronrig", "--tag=cronrig-rig-test"];
    for (const hour of ["01", "02"])
      await rig.restic("backup", ...ours, `--time=2020-01-01 ${hour}:00:00`, rig.dir);
    await rig.restic("backup", "--time=2020-01-01 00:00:00", rig.dir);
    expect((await rig.rigged("backup", '[ "$1" = backup ] && kill -9 $PPID && exit')).signal).toBe(
      "SIGKILL",
    );
    const holder = rig.restic("backup", "--stdin");
    await expect
      .poll(
        () => fs.readdirSync(join(rig.repository, "locks")).filter((name) => !name.includes("tmp")),
        { timeout: 30_000 },
      )
      .not.toEqual([]);
    holder.kill("SIGKILL");
    await holder.catch(() => undefined);

    const { id } = await rig.json("backup");
    expect((await rig.json("backup --list")).map((each: { id: string }) => each.id).at(-1)).toBe(
      id,
    );
    // One of ours from that day has gone, and someone else's has not.
    expect(JSON.parse((await rig.restic("snapshots", "--json")).stdout)).toHaveLength(
      version === "0.14" ? 4 : 5,
    );
  });

  test("reset needs the root and a snapshot of the present state, and carries the spend over", async () => {
    const rig = await backedRig();
    const early = await rig.json("backup");
    const refusal = async (flags: string) => (await rig.cli(`reset ${flags}`)).stderr;
    expect(await refusal(`--backup ${early.id} --confirm root`)).toContain("exact path");
    expect(await refusal(`--confirm ${rig.root}`)).toContain("needs --backup");
    expect(await refusal(`--confirm ${rig.root} --backup 0123abcd`)).toContain("has no snapshot");
    rig.edit({ "count.json": "41" });
    expect(await refusal(`--confirm ${rig.root} --backup ${early.id}`)).toContain(
      "state has changed",
    );

    const { id } = await rig.json("backup");
    const spend = () =>
      fs
        .readdirSync(join(rig.root, "spend"))
        .map((name) => fs.readFileSync(join(rig.root, "spend", name), "utf8"));
    const spent = spend();
    const { report } = await rig.json(`reset --confirm ${rig.root} --backup ${id}`);
    expect([rig.state("count.json"), await rig.json("runs"), spend()]).toEqual(["0", [], spent]);
    expect(fs.readFileSync(report, "utf8")).toContain("Closing report");
    expect(await rig.json("backup --list")).toMatchObject([{ kept: false }, { kept: true }]);
    await rig.cli(`restore ${id} --confirm ${rig.root}`);
    expect(rig.state("count.json")).toBe("41");
  });

  test("reset refuses a snapshot that lacks a paid run, even one that wrote nothing", async () => {
    const rig = await backedRig();
    rig.write({ "jobs/ask.yaml": { steps: [{ ask: { text: "Go on", schema: SAYING } }] } });
    await rig.cli("backup");
    const { id } = await rig.json("run ask");
    const { stderr } = await rig.cli(`reset --confirm ${rig.root} --backup latest`);
    expect(stderr).toContain(`${id} has run since snapshot`);
  });

  test("reset refuses while a run is active", async () => {
    const server = await modelServer(() => new Promise(() => undefined));
    const rig = await backedRig();
    const { id } = await rig.json("backup");
    rig.write({
      "profiles/slow.yaml": { models: { default: { api: "openai", url: server.url, model: "m" } } },
    });
    void rig.cli("run count --profile slow");
    while (server.requests.length === 0) await delay(20);
    expect((await rig.cli(`reset --confirm ${rig.root} --backup ${id}`)).stderr).toContain(
      "a run of count is active",
    );
  });

  test("a killed restore or reset leaves the data whole, and can be run again", async () => {
    const rig = await backedRig();
    const { id } = await rig.json("backup");
    const reset = `reset --confirm ${rig.root} --backup ${id}`;
    for (const [line, word] of [
      [`restore ${id}`, "restore"],
      [reset, "tag"],
    ]) {
      const killed = await rig.rigged(
        line,
        `[ "$1" = ${word} ] && ${bin}/restic "$@" && kill -9 $PPID && exit`,
      );
      expect([killed.signal, rig.state("count.json")]).toEqual(["SIGKILL", "1\n"]);
    }
    expect((await rig.cli(reset)).exitCode).toBe(0);
    expect(fs.readdirSync(rig.base).filter((name) => name.includes("draft"))).toEqual([]);

    // As a kill between the two renames leaves it.
    rig.edit({ "count.json": "7" });
    fs.renameSync(rig.root, `${rig.root}.incoming`);
    await rig.cli("run count");
    expect(rig.state("count.json")).toBe("8\n");
  });
});
