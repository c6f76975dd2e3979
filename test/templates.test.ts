import { appendFileSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { answer, httpError, modelServer, type Script } from "./support/model-server.ts";
import { makeRig, writeFiles } from "./support/rig.ts";
import { at } from "./support/talking-rig.ts";

/** A template as `init` makes it, with its model and its channels on local servers. */
async function fromTemplate(
  template: string,
  script: Script,
  secrets: string[],
  more: object = {},
) {
  const [model, hook] = [await modelServer(script), await modelServer(() => httpError(200, "ok"))];
  const rig = makeRig();
  rmSync(join(rig.dir, "rig.yaml"));
  await rig.cli(`init --template ${template}`, { env: { TZ: "UTC" } });
  expect(await rig.json("validate")).toEqual({ ok: true, problems: [] });

  const text = (path: string) => readFileSync(join(rig.dir, path), "utf8");
  const models = { default: { api: "openai", url: model.url, model: "m" } };
  rig.write({ "rig.yaml": { ...parse(text("rig.yaml")), models, ...more } });
  for (const name of secrets) await rig.cli(`secret set ${name}`, { input: `${hook.url}/${name}` });
  return { ...rig, model, text, heard: () => hook.requests.map(({ body }) => body.text as string) };
}

test("digest: twenty feeds, one down, with repeats; then a quiet day", async () => {
  const item = (n: number) =>
    `<item><title>Story ${n}</title><link>https://example.org/${n}</link></item>`;
  const site = await modelServer(({ path }) => {
    const n = Number(path.split("/").at(-1));
    const feed = `<rss version="2.0"><channel><title>F</title>${item(n)}${item(0)}</channel></rss>`;
    return n === 19 ? httpError(503, "down") : httpError(200, feed, { "content-type": "text/xml" });
  });
  const score: Script = ({ prompt }) =>
    answer({ why: "Why.", value: Math.max(Number(/Story (\d+)/.exec(prompt)![1]) - 8, 0) });
  const rig = await fromTemplate("digest", score, ["NEWS_WEBHOOK"]);
  const job = parse(rig.text("jobs/digest.yaml"));
  job.vars.feeds = [...Array(20).keys()].map((n) => `${site.url}/${n}`);
  rig.write({ "jobs/digest.yaml": { ...job, hosts: ["127.0.0.1"] } });

  expect((await rig.json("fire digest", at("01T07:00"))).outcome).toBe("committed");
  expect(rig.heard().map((text) => text.match(/Story \d+/g))).toEqual([
    [18, 17, 16, 15, 14].map((n) => `Story ${n}`),
  ]);
  const fetches = site.requests.length;
  expect(await rig.json("replay digest")).toMatchObject({ same: true });
  expect(site.requests).toHaveLength(fetches);
  expect((await rig.json("fire digest", at("02T07:00"))).outcome).toBe("skipped");
  expect([rig.model.requests.length, rig.heard().length]).toEqual([19, 1]);
});

test("triage: each line of a rotated log is seen once", async () => {
  const triage: Script = ({ prompt }) =>
    answer({ summary: "Seen.", severity: prompt.includes("line-3") ? "urgent" : "routine" });
  const logs = makeRig().home;
  const log = join(logs, "error.log");
  const rig = await fromTemplate("triage", triage, ["OPS_WEBHOOK"], { mounts: { logs } });
  writeFiles(logs, { "error.log": "line-1\n" });
  await rig.cli("fire triage", at("01T07:00"));
  appendFileSync(log, "line-2\n");
  renameSync(log, `${log}.1`);
  appendFileSync(log, "line-3\nline-");
  await rig.cli("fire triage", at("01T08:00"));
  expect((await rig.json("fire triage", at("01T09:00"))).reason).toBe("no new lines");
  appendFileSync(log, "4\n");
  await rig.cli("fire triage", at("01T10:00"));

  const seen = rig.model.requests.map(({ prompt }) => prompt.match(/line-\d*/g));
  expect(seen).toEqual([["line-1"], ["line-2", "line-3"], ["line-4"]]);
  expect(rig.heard()).toEqual([expect.stringContaining("2027-03-01 08:00: Seen.")]);
});

test("triage: lines that may have been lost are told of, in the report too", async () => {
  const logs = makeRig().home;
  const routine = () => answer({ summary: "Seen.", severity: "routine" });
  const rig = await fromTemplate("triage", routine, ["OPS_WEBHOOK"], { mounts: { logs } });
  writeFiles(logs, { "error.log": "line-1\n" });
  const { stderr } = await rig.cli("fire triage", at("01T07:00"));
  expect(stderr).toMatch(/^- done#2 +not run/m);
  writeFiles(logs, { "error.log": "line-9\n" });
  await rig.cli("fire triage", at("01T08:00"));
  expect((await rig.json("status", at("01T08:01"))).problems).toEqual([
    expect.stringContaining("lines may have been missed"),
  ]);
  await rig.cli("fire triage", at("01T09:00"));
  expect((await rig.json("status", at("01T09:01"))).problems).toEqual([]);
  const { path } = await rig.json("report", at("01T09:01"));
  expect(readFileSync(path, "utf8")).toMatch(/1 run with warnings[^]*error.log was cut/);
});

test("a dry run needs no channel's secret, and a replay needs none at all", async () => {
  const logs = makeRig().home;
  const urgent = () => answer({ summary: "Down.", severity: "urgent" });
  const rig = await fromTemplate("triage", urgent, [], { mounts: { logs } });
  writeFiles(logs, { "error.log": "line-1\n" });
  expect((await rig.json("run triage --dry-run")).messages).toHaveLength(1);
  await rig.cli("run triage", { env: { OPS_WEBHOOK: rig.model.url } });
  expect(await rig.json("replay triage")).toMatchObject({ same: true });
});

test("review: a revised draft is posted only once it is approved", async () => {
  const replies = [
    { text: "First" },
    { reason: "Too long", approved: false },
    { text: "Second" },
    { reason: "Good", approved: true },
  ];
  const rig = await fromTemplate("review", (_, index) => answer(replies[index]), ["POSTS_WEBHOOK"]);
  expect((await rig.json("fire post", at("01T09:00"))).outcome).toBe("waiting");
  expect(rig.model.requests[2].prompt).toMatch(/First[^]*Too long/);
  expect(rig.heard()).toEqual([]);
  await rig.cli("approve post", at("02T12:00"));
  expect([rig.heard(), rig.state("posts/2027-03-01.md")]).toEqual([["Second"], "Second\n"]);
});

test("briefing: an authenticated API becomes a message", async () => {
  const api = await modelServer(({ headers }) =>
    headers.authorization === "Bearer the-api-token"
      ? httpError(200, [{ number: 7, title: "Leaky roof", comments: 2 }])
      : httpError(401, {}),
  );
  const rig = await fromTemplate("briefing", () => answer({ text: "Mend the roof." }), [
    "TEAM_WEBHOOK",
  ]);
  const job = rig
    .text("jobs/briefing.yaml")
    .replace("https://api.github.com", api.url)
    .replace("api.github.com", "127.0.0.1");
  rig.write({ "jobs/briefing.yaml": job });
  await rig.cli("secret set API_TOKEN", { input: "the-api-token" });
  await rig.cli("fire briefing", at("02T08:30"));
  expect(api.requests[0].path).toContain("since=2027-03-01T00");
  expect(rig.model.requests[0].prompt).toContain("#7 Leaky roof (2 comments)");
  expect(rig.heard()).toEqual(["Mend the roof."]);
});
