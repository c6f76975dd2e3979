/* eslint-disable @typescript-eslint/no-explicit-any -- tests look freely into JSON */
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { writeFiles } from "../support/rig.ts";
import type { Tree } from "./support/git-remote.ts";
import { type Gitea, startGitea } from "./support/gitea.ts";
import { issueRig } from "./support/issue-rig.ts";
import { answering, startProxy } from "./support/proxy.ts";

const LIST = /^GET .*\/issues\?/;
const FIND = /^GET .*\/pulls\//;
const FETCH = /^POST .*git-upload-pack/;
const PUSH = /^POST .*git-receive-pack/;
const OPEN = /^POST .*\/pulls$/;
const COMMENT = /^POST .*\/comments$/;
const NOTHING = { outcome: "skipped", reason: "no issue is asking for work" };
const DONE = { outcome: "committed", reason: null };
/** Does as the issue's body says. */
const OBEDIENT = `node -p 'require(process.env.CRONRIG_CONTEXT).issue.body' >/tmp/body; . /tmp/body`;

let gitea: Gitea;
beforeAll(async () => void (gitea = await startGitea()));
afterAll(() => gitea?.stop());

async function setUp(files?: Tree, settings: object = {}) {
  const [repo, proxy] = await Promise.all([gitea.makeRepo(files), startProxy(gitea.url)]);
  const rig = await issueRig(
    { type: "gitea", url: proxy.url, name: repo.name, ...settings },
    gitea.token,
  );
  /** Exactly one branch, one pull request and one comment for each of these issues. */
  async function expectPublished(...issues: number[]) {
    const branches = issues.map((issue) => `cronrig-issue-${issue}`);
    const pushed = (await repo.branches())!.filter((name) => name.startsWith("cronrig"));
    expect(pushed.sort()).toEqual([...branches].sort());
    expect((await repo.pulls()).map(({ head }: any) => head.label)).toEqual(branches);
    const comments = await repo.comments();
    expect(comments.map(({ issue_url }: any) => Number(issue_url.split("/").pop()))).toEqual(
      issues,
    );
    expect(await rig.json("outbox")).toEqual([]);
  }
  return { repo, proxy, rig, expectPublished };
}

describe("a labelled issue", () => {
  test("becomes a pull request, once, even after the root is lost", async () => {
    const { repo, rig, expectPublished } = await setUp();
    await repo.issue("Not for the agent", { labels: [] });
    const issue = await repo.issue("Fixes #1, says @acme");

    const trial = await rig.json("run fix --dry-run", rig.at());
    expect(trial.messages[0].text).toContain("+- Fixes #1");
    await expectPublished();

    expect(await rig.poll()).toMatchObject(DONE);
    await expectPublished(issue);
    const [pull] = await repo.pulls();
    expect(pull.title).toBe("Fixes #\u20601, says @\u2060acme");
    expect(pull.body).toBe("An agent changed TODO.md.\n\nCloses #2");
    expect((await repo.comments())[0].body).toContain(`#${pull.number}`);
    expect(await repo.changes("cronrig-issue-2")).toEqual(["A TODO.md"]);
    expect(await rig.json("verify")).toMatchObject({ ok: true });
    expect(await rig.poll()).toMatchObject(NOTHING);

    await repo.api(`/pulls/${pull.number}`, { state: "closed" }, "PATCH");
    rmSync(rig.root, { recursive: true });
    expect(await rig.poll()).toMatchObject(NOTHING);
    await expectPublished(issue);
  });

  test("may have no body or a huge one, on a base branch with a slash", async () => {
    const { repo, rig, expectPublished } = await setUp(undefined, { branch: "release/1.x" });
    await repo.push({ VERSION: "1\n" }, "release/1.x");
    const body = "漢字仮名交".repeat(10_000);
    const issues = [await repo.issue("Empty"), await repo.issue("題".repeat(80), { body })];
    rig.change("jobs/fix.yaml", ({ steps }) => (steps[4].publish.body = "{{issue.body}}"));
    rig.agent(`node -p 'require(process.env.CRONRIG_CONTEXT).issue.body' >>VERSION`);
    for (const expected of ["", body]) {
      expect(await rig.poll()).toMatchObject(DONE);
      const pull = (await repo.pulls()).at(-1);
      expect(pull.body.slice(0, 29_000)).toBe(expected.slice(0, 29_000) || "Closes #1");
      expect(pull.base.ref).toBe("release/1.x");
      await repo.changes(pull.head.ref);
      expect(await repo.git("show", "FETCH_HEAD:VERSION")).toBe(`1\n${expected}\n`);
    }
    rmSync(rig.root, { recursive: true });
    expect(await rig.poll()).toMatchObject(NOTHING);
    await expectPublished(...issues);
  });

  test("waits for approval, and a denial is final", async () => {
    const { repo, rig, expectPublished } = await setUp();
    rig.change("jobs/fix.yaml", ({ steps }) => steps.push({ approve: { message: "Open it?" } }));
    rig.agent("head -c 12 /dev/urandom | base64 >random.txt");
    const [first] = [await repo.issue("First"), await repo.issue("Second")];
    const runs = [await rig.poll(), await rig.poll()];
    expect(runs).toMatchObject([{ outcome: "waiting" }, { outcome: "waiting" }]);
    expect(await rig.poll()).toMatchObject(NOTHING);
    await expectPublished();

    const { messages } = await rig.json(["show", runs[0].id], rig.at(1));
    await repo.push({ "later.txt": "The base moves on.\n" });
    rmSync(join(rig.root, "cache"), { recursive: true });
    expect(await rig.json(["approve", runs[0].id], rig.at(1))).toMatchObject(DONE);
    await rig.json(["deny", runs[1].id], rig.at(2));
    expect(await rig.poll()).toMatchObject(NOTHING);
    await expectPublished(first);
    await repo.changes("cronrig-issue-1");
    expect(messages[0].text).toContain((await repo.git("show", "FETCH_HEAD:random.txt")).trim());
  });

  test("a NUL in a script hides none of it from whoever approves", async () => {
    const { repo, rig } = await setUp();
    rig.change("jobs/fix.yaml", ({ steps }) => steps.push({ approve: { message: "Open it?" } }));
    rig.agent("printf 'echo CHANGED\\n# \\000\\n' >run.sh; head -c 9999 /dev/zero >zero.bin");
    await repo.issue("First");
    const { stdout } = await rig.cli(["show", (await rig.poll()).id], rig.at(1));
    expect(stdout).toContain("+echo CHANGED\n│ +# \\u0000");
    expect(stdout).toContain("b/zero.bin differ");
    expect(stdout.length).toBeLessThan(5000);
  });
});

describe("exactly once", () => {
  test("killed at each stage, before and after the forge acts", async () => {
    const { repo, rig, proxy, expectPublished } = await setUp();
    const stages = [
      ...[LIST, FIND, FETCH].map((on) => ({ on, served: true })),
      ...[PUSH, OPEN, COMMENT].flatMap((on) => [false, true].map((served) => ({ on, served }))),
    ];
    const issues: number[] = [];
    for (const stage of stages) {
      issues.push(await repo.issue(`Killed at ${stage.on}`));
      const runner = rig.start();
      proxy.traps.push({ ...stage, act: () => runner.kill("SIGKILL") });
      expect((await runner).signal).toBe("SIGKILL");
      expect(await rig.json("fire fix", rig.at(1))).toMatchObject({ outcome: "committed" });
      // A killed sender's lock on its message takes a few seconds to lapse.
      const swept = async () => {
        await rig.cli("sweep", rig.at(2));
        expect(await rig.json("outbox")).toEqual([]);
      };
      await vi.waitFor(swept, { timeout: 60_000, interval: 1000 });
      await expectPublished(...issues);
    }
    expect(readdirSync(join(rig.root, "scratch"))).toEqual([]);
  });

  test("killed while the agent works, and then paused or never resumed", async () => {
    const { repo, rig, expectPublished } = await setUp();
    const issue = await repo.issue("Slow");
    async function killAtWork() {
      rig.agent("touch /tmp/started; sleep 100");
      const runner = rig.start();
      const started = (name: string) =>
        name.includes(`-${runner.pid}-`) &&
        existsSync(join(rig.root, "scratch", name, "tmp/started"));
      await vi.waitFor(
        () => expect(readdirSync(join(rig.root, "scratch")).some(started)).toBe(true),
        30_000,
      );
      runner.kill("SIGKILL");
      await runner;
      rig.agent("echo done >done.txt");
    }
    await killAtWork();
    await rig.cli("pause fix", rig.at(1));
    await rig.cli("fire fix", rig.at(2));
    await rig.cli("resume fix", rig.at(3));
    await killAtWork();
    expect(await rig.poll()).toMatchObject(DONE);
    await expectPublished(issue);
  });

  test("with the reply to each write lost", async () => {
    const { repo, rig, proxy, expectPublished } = await setUp();
    const issues: number[] = [];
    for (const on of [PUSH, OPEN, COMMENT]) {
      issues.push(await repo.issue(`Lost at ${on}`));
      proxy.traps.push({ on, served: true });
      expect(await rig.poll()).toMatchObject(DONE);
      await rig.cli("fire fix", rig.at(1));
      await expectPublished(...issues);
    }
    expect(proxy.seen.filter(({ line }) => OPEN.test(line))).toHaveLength(3);
  });

  test("two jobs at the same moment never share an issue", async () => {
    const { repo, rig } = await setUp();
    const job = readFileSync(join(rig.dir, "jobs/fix.yaml"));
    rig.write({ "jobs/second.yaml": job, "jobs/third.yaml": job });
    rig.agent("sleep 2; echo done >done.txt");
    await repo.issue("First");
    await repo.issue("Second");
    const runs = await Promise.all(
      ["fix", "second", "third"].map((name) => rig.json(["fire", name], rig.at())),
    );
    expect(runs.map(({ outcome }) => outcome).sort()).toEqual([
      "committed",
      "committed",
      "skipped",
    ]);
    await rig.cli("fire fix", rig.at(1));
    await rig.cli("fire second", rig.at(1));
    await rig.cli("fire third", rig.at(1));
    expect((await repo.pulls()).map(({ title }: any) => title).sort()).toEqual(["First", "Second"]);
  });

  test("someone else's branch of that name is left alone", async () => {
    const { repo, rig, expectPublished } = await setUp();
    const issue = await repo.issue("Taken");
    await repo.push({ "mine.txt": "mine\n" }, "cronrig-issue-1");
    await rig.poll();
    const [letter] = await rig.json("outbox");
    expect(letter.error).toMatch(/cronrig-issue-1.*Delete/);
    expect(await repo.changes("cronrig-issue-1")).toEqual(["A mine.txt"]);
    await repo.api("/branches/cronrig-issue-1", undefined, "DELETE");
    await rig.cli("outbox retry", rig.at(1));
    await rig.cli("sweep", rig.at(1));
    await expectPublished(issue);
  });
});

describe("attempts", () => {
  test("are bounded, block nobody, are told of once, and start afresh with the label", async () => {
    const { repo, rig, expectPublished } = await setUp();
    rig.change("jobs/fix.yaml", ({ steps }) => (steps[0].claim.attempts = 2));
    rig.agent(OBEDIENT);
    const bad = await repo.issue("Changes nothing", { body: "cat" });
    const good = await repo.issue("Works", { body: "echo yes >yes.txt" });
    const failed = { outcome: "failed", reason: expect.stringContaining("nothing for #1") };
    expect(await rig.poll()).toMatchObject(failed);
    expect(await rig.poll()).toMatchObject(DONE);
    expect(await rig.poll()).toMatchObject(failed);
    for (const problems of [[expect.stringMatching(/gave up on .*#1 after 2 failed runs/)], []]) {
      expect(await rig.poll()).toMatchObject(NOTHING);
      expect(await rig.json("status", rig.at(1))).toMatchObject({ problems });
    }

    await repo.api(`/issues/${bad}/labels`, undefined, "DELETE");
    expect(await rig.poll()).toMatchObject(NOTHING);
    await repo.api(`/issues/${bad}`, { body: "echo now >now.txt" }, "PATCH");
    await repo.api(`/issues/${bad}/labels`, { labels: [repo.label] });
    expect(await rig.poll()).toMatchObject(DONE);
    await expectPublished(good, bad);
  });

  test("are not used up by an outage or a refused token", async () => {
    const { repo, rig, proxy, expectPublished } = await setUp();
    rig.change("jobs/fix.yaml", (job) => {
      job.steps[0].claim.attempts = 1;
      job.steps[2].exec.timeout = "4s";
      job.retry.attempts = 2;
    });
    const issue = await repo.issue("Unlucky");
    let hanging = 0;
    async function hang(response: ServerResponse) {
      hanging += 1;
      await once(response, "close");
      hanging -= 1;
    }
    const outages = [
      { on: LIST, act: answering(503) },
      { on: FIND, act: answering(401) },
      { on: FETCH, act: answering(502) },
      { on: /info\/refs/, act: answering(401) },
      { on: /info\/refs/, act: hang },
    ];
    for (const outage of outages) {
      proxy.traps.push({ ...outage, times: Infinity });
      expect(await rig.poll(), String(outage.on)).toMatchObject({ outcome: "failed" });
      proxy.traps.pop();
    }
    // Git's own helper for HTTP has been ended too, and holds no connection open.
    await vi.waitFor(() => expect(hanging).toBe(0));
    rig.change("jobs/fix.yaml", (job) => (job.steps[2].exec.timeout = "1m"));
    proxy.traps.push({ on: PUSH, act: answering(503) });
    expect(await rig.poll()).toMatchObject(DONE);
    await rig.cli("sweep", rig.at(1));
    await expectPublished(issue);
  });
});

describe("the patch", () => {
  test("may not touch what git or the forge would run", async () => {
    const files = { ".github/workflows/ci.yml": "on: push\n", LICENSE: "MIT\n" };
    const { repo, rig, expectPublished } = await setUp(files, { deny: ["LICENSE"] });
    rig.change("jobs/fix.yaml", ({ steps }) => (steps[0].claim.attempts = 99));
    await repo.issue("Overreach");
    const writing = (path: string) => `mkdir -p "$(dirname ${path})"; echo x >${path}`;
    const paths = [
      ...[".git", ".git/config", "lib/.GIT/hooks/pre-push", ".github/workflows/new.yml"],
      ...[".gitea/workflows/a.yml", "lib/.gitattributes", ".gitmodules", "LICENSE"],
    ];
    for (const script of [...paths.map(writing), "rm -r .github"]) {
      rig.agent(script);
      expect((await rig.poll()).reason, script).toContain("is denied by the rule");
    }
    rig.agent("ln -s LICENSE link");
    expect((await rig.poll()).reason).toContain("symbolic link");
    await expectPublished();
  });

  test("is taken byte for byte, less ignored files, and git runs none of it", async () => {
    const { repo, rig } = await setUp(
      {
        ".gitattributes": "*.txt filter=mark diff=mark eol=crlf ident\n",
        ".gitignore": "node_modules/\n*.log\n",
        "lib/.gitignore": "/built\n",
        "kept.log": "tracked\n",
        "same.txt": "$Id$\n",
        "gone.md": "old\n",
        "folder/file": "becomes a file\n",
        file: "becomes a folder\n",
        link: { link: "same.txt" },
      },
      { protect: [] },
    );
    const mark = join(rig.base, "ran");
    const config = `[filter "mark"]\nclean = touch ${mark}\nsmudge = touch ${mark}\n[diff "mark"]\ntextconv = touch ${mark}\n[core]\nhooksPath = hooks\nfsmonitor = touch ${mark}\n`;
    writeFiles(rig.home, { ".gitconfig": config });
    await repo.issue("Everything");
    rig.write({ "agents/config": config });
    rig.agent(`
      test ! -e .git
      mkdir -p node_modules/.bin hooks
      ln -s ../x node_modules/.bin/x; touch debug.log lib/built
      echo more >>kept.log; echo hidden.md >>.gitignore; touch hidden.md
      echo '* filter=mark diff=mark' >lib/.gitattributes; cp /agents/config config
      printf '#!/bin/sh\\ntouch ${mark}\\n' >hooks/pre-push; chmod +x hooks/pre-push
      printf 'a\\r\\nb\\n' >'新 "x".txt'; touch ./:odd ./-rf; seq 100000 >large
      rm -r gone.md folder file; touch folder; mkdir file; touch file/inside`);
    expect(await rig.poll()).toMatchObject(DONE);
    expect(await repo.changes("cronrig-issue-1")).toEqual([
      ...["A -rf", "M .gitignore", "A :odd", "A config", "D file", "A file/inside", "A folder"],
      ...["D folder/file", "D gone.md", "A hidden.md", "A hooks/pre-push", "M kept.log", "A large"],
      ...["A lib/.gitattributes", 'A "新 \\"x\\".txt"'],
    ]);
    expect(await repo.git("show", 'FETCH_HEAD:新 "x".txt')).toBe("a\r\nb\n");
    expect(await repo.git("ls-tree", "FETCH_HEAD", "hooks/pre-push")).toMatch(/^100755/);
    expect(existsSync(mark)).toBe(false);
  });

  test("the token reaches neither the agent nor the root", async () => {
    const { repo, rig } = await setUp();
    await repo.issue("Look around");
    rig.agent(`env >seen; cat "$CRONRIG_CONTEXT" >>seen; ls -A >>seen; cat seen`);
    const env = { FORGE_TOKEN: gitea.token };
    expect(await rig.json("fire fix", { ...rig.at(), env })).toMatchObject(DONE);
    await repo.changes("cronrig-issue-1");
    const seen = await repo.git("show", "FETCH_HEAD:seen");
    expect(seen).toContain("Look around");
    for (const form of [gitea.token, btoa(`x-access-token:${gitea.token}`)]) {
      expect(seen).not.toContain(form);
      const found = await execa("grep", ["-rlF", form, rig.root, rig.dir], { reject: false });
      expect(found).toMatchObject({ exitCode: 1, stdout: "" });
    }
    rig.change("jobs/fix.yaml", ({ steps }) => (steps[2].exec.secrets = ["FORGE_TOKEN"]));
    expect((await rig.json("validate")).problems[0].message).toContain("FORGE_TOKEN");
  });
});

describe("cost", () => {
  test("a poll that finds nothing is one request, with no sandbox and no git", async () => {
    const { repo, rig, proxy } = await setUp();
    await repo.issue("Not for the agent", { labels: [] });
    await repo.api(`/labels/${repo.label}`, undefined, "DELETE");
    const run = await rig.json("fire fix", { ...rig.at(), env: { PATH: "" } });
    expect(run).toMatchObject(NOTHING);
    expect(proxy.seen).toHaveLength(1);
    expect(existsSync(join(rig.root, "scratch"))).toBe(false);
  });

  test("a repository of 10,000 files is fetched whole only once", async () => {
    const files = Array.from({ length: 10_000 }, (_, n) => [`d${n % 100}/f${n}`, `file ${n}\n`]);
    const { repo, rig, proxy, expectPublished } = await setUp(Object.fromEntries(files));
    async function fetchedBytes() {
      await repo.issue("Another");
      const startMs = performance.now();
      expect(await rig.poll()).toMatchObject(DONE);
      const fetches = proxy.seen.splice(0).filter(({ line }) => FETCH.test(line));
      const bytes = fetches.reduce((sum, { replyBytes }) => sum + replyBytes, 0);
      console.log(`${bytes} bytes fetched, ${Math.round(performance.now() - startMs)} ms`);
      return bytes;
    }
    expect(await fetchedBytes()).toBeGreaterThan(300_000);
    await repo.push({ "d0/f0": "changed\n" });
    expect(await fetchedBytes()).toBeLessThan(10_000);
    await expectPublished(1, 3);
  });
});
