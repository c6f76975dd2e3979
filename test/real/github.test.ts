import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { startGithub, TOKEN } from "./support/github.ts";
import { issueRig } from "./support/issue-rig.ts";
import { describedCall } from "./support/openapi.ts";
import { answering, startProxy } from "./support/proxy.ts";

const LIST = /^GET .*\/issues\?/;
const OPEN = /^POST .*\/pulls$/;
const COMMENT = /^POST .*\/comments$/;
const DONE = { outcome: "committed", reason: null };

async function setUp() {
  const github = await startGithub();
  const proxy = await startProxy(github.url);
  const rig = await issueRig({ type: "github", url: proxy.url, name: github.name }, TOKEN);
  async function expectPublished(...issues: number[]) {
    const branches = issues.map((issue) => `cronrig-issue-${issue}`);
    expect(await github.branches()).toEqual([...branches, "main"].sort());
    expect(github.pulls.map(({ head }) => head.ref)).toEqual(branches);
    expect(github.comments.map(({ issue_url }) => Number(issue_url.split("/").pop()))).toEqual(
      issues,
    );
    expect(await rig.json("outbox")).toEqual([]);
  }
  const count = (pattern: RegExp) => proxy.seen.filter(({ line }) => pattern.test(line)).length;
  return { github, proxy, rig, expectPublished, count };
}

test("the description refuses what GitHub would not take or give", () => {
  const list = describedCall("GET", "/repos/acme/app/issues");
  expect(() => list.checkRequest(new URLSearchParams("limit=5"), undefined)).toThrow("limit");
  expect(() => list.checkReply(200, [{ number: 1 }])).toThrow("required");
  const create = describedCall("POST", "/repos/acme/app/pulls");
  expect(() => create.checkRequest(new URLSearchParams(), { head: "a" })).toThrow("base");
});

test("a labelled issue becomes a pull request, once", async () => {
  const { github, rig, expectPublished } = await setUp();
  const issue = github.issue("@a".repeat(128), { body: null, user: null, labels: ["agent"] });
  expect(await rig.poll()).toMatchObject(DONE);
  await expectPublished(issue);
  expect(github.pulls[0].body).toBe("An agent changed TODO.md.\n\nCloses #1");
  expect(github.pulls[0].title.length).toBeLessThanOrEqual(256);
  expect(await github.changes("cronrig-issue-1")).toEqual(["A TODO.md"]);

  github.pulls[0].state = "closed";
  rmSync(rig.root, { recursive: true });
  expect(await rig.poll()).toMatchObject({ outcome: "skipped" });
  await expectPublished(issue);
});

test("of 130 labelled items, the first page is all pull requests", async () => {
  const { github, rig, expectPublished, count } = await setUp();
  for (let n = 0; n < 30; n++) github.issue(`Issue ${n}`);
  for (let n = 0; n < 100; n++) github.addPull(`Pull request ${n}`);
  expect([await rig.poll(), await rig.poll()]).toMatchObject([DONE, DONE]);
  await expectPublished(1, 2);
  expect(count(LIST)).toBe(4);
});

test("a rate limit on a poll is waited out, or ends the run, and costs no attempt", async () => {
  const { github, proxy, rig, expectPublished, count } = await setUp();
  rig.change("jobs/fix.yaml", ({ steps }) => (steps[0].claim.attempts = 1));
  const issue = github.issue("Patient");
  const reset = String(Date.parse(rig.at(60).now) / 1000);
  const spent = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset };
  proxy.traps.push({ on: /^GET .*\/pulls/, act: answering(403, { message: "Spent" }, spent) });
  expect((await rig.poll()).reason).toMatch(/403: Spent.*would not fit the window/);
  expect(proxy.seen).toHaveLength(2);

  const times: number[] = [];
  const slowDown = answering(429, { message: "Slow down" }, { "retry-after": "3" });
  const act = (response: Parameters<typeof slowDown>[0]) => {
    times.push(Date.now());
    slowDown(response);
  };
  proxy.traps.push({ on: LIST, times: 2, act });
  expect(await rig.poll()).toMatchObject({ ...DONE, attempts: 3 });
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(3000);
  expect(count(LIST)).toBe(4);
  await expectPublished(issue);
});

test("a secondary limit that names no time holds a pull request back for a minute", async () => {
  const { github, proxy, rig, expectPublished, count } = await setUp();
  const issue = github.issue("Patient");
  const message = "You have exceeded a secondary rate limit";
  proxy.traps.push({ on: OPEN, act: answering(403, { message }) });
  expect(await rig.poll()).toMatchObject(DONE);
  expect(proxy.seen.at(-1)?.line).toMatch(OPEN);
  await rig.cli("sweep", rig.at(0.9));
  expect(count(OPEN)).toBe(1);
  await rig.cli("sweep", rig.at(2));
  await expectPublished(issue);
});

test.each([
  ["pull request", OPEN],
  ["comment", COMMENT],
])("the reply to a new %s is lost", async (_, on) => {
  const { github, proxy, rig, expectPublished, count } = await setUp();
  const issue = github.issue("Lost");
  proxy.traps.push({ on, served: true });
  expect(await rig.poll()).toMatchObject(DONE);
  await rig.cli("sweep", rig.at(1));
  await expectPublished(issue);
  expect(count(on)).toBe(1);
});

test("a write that is redirected to a read is not taken for done", async () => {
  const { github, proxy, rig } = await setUp();
  github.issue("Moved");
  const location = "/api/v3/repos/acme/app/pulls";
  proxy.traps.push({ on: OPEN, act: answering(301, {}, { location }) });
  await rig.poll();
  expect(github.comments).toEqual([]);
  expect((await rig.json("outbox"))[0].error).toContain("name");
});

test("a repository that has moved is not tried again and again", async () => {
  const { github, proxy, rig } = await setUp();
  github.issue("Moved");
  proxy.traps.push({ on: /info\/refs/, act: answering(301, {}, { location: "/acme/new.git" }) });
  const run = await rig.poll();
  expect(run).toMatchObject({ outcome: "failed", attempts: 1 });
  expect(run.reason).toContain("Check the repo's name");
});
