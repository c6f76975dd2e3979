import { readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { answer, httpError, modelServer, type Script } from "../support/model-server.ts";
import { makeRig, rigYaml, SAYING } from "../support/rig.ts";

const out = (json: string) => ({ write: { path: "out.json", json } });
const ask = (text: string) => ({ id: "said", ask: { text, schema: SAYING, repairs: 0 } });
const echo: Script = ({ prompt }) => answer({ text: prompt });

async function rigOf(steps: object[], script: Script = echo, more: object = {}) {
  const server = await modelServer(script);
  const job = { files: { read: ["*"], write: ["*"] }, steps, ...more };
  const rig = makeRig({ "rig.yaml": rigYaml(server.url), "jobs/a.yaml": job });
  const prompts = () => server.requests.map(({ prompt }) => prompt);
  return { ...rig, prompts, out: () => JSON.parse(rig.state("out.json")!) };
}

test("pick flattens, filters, sorts and cuts, with nulls last", async () => {
  const groups = [
    { rows: [{ n: 9 }, { n: null }, { n: 3 }] },
    { rows: null },
    { rows: [{ n: 10 }] },
  ];
  const picking = { items: groups, from: "rows", where: "(ne item.n 3)", sort: "-n" };
  const rig = await rigOf([
    { id: "all", pick: picking },
    { id: "one", pick: { ...picking, sort: "n", limit: 1 } },
    { write: { path: "out.json", json: ["{{all}}", "{{one}}"] } },
  ]);
  await rig.cli("run a");
  expect(rig.out()).toEqual([[{ n: 10 }, { n: 9 }, { n: null }], [{ n: 9 }]]);
});

test("the list steps are type-checked, and all at once", async () => {
  const rig = await rigOf([
    { id: "rows", pick: { items: [{ score: 1 }], sort: "-scroe" } },
    { unseen: { items: "rows" } },
    { id: "all", each: { items: "{{rows}}", steps: [ask("{{item.scor}}")] } },
    { repeat: { max: 2, until: "said.txt", steps: [ask("{{previous.sad}}")] } },
    { send: { to: "nowhere", text: "{{#each all}}{{said.tex}}{{/each}}" } },
  ]);
  const messages = (await rig.json("validate")).problems.map(({ message }: Error) => message);
  expect(
    messages
      .join("\n")
      .match(/Did you mean "\w+"|Write "\{\{rows}}"|no channel/g)
      ?.sort(),
  ).toEqual([
    'Did you mean "said"',
    'Did you mean "score"',
    'Did you mean "score"',
    'Did you mean "text"',
    'Did you mean "text"',
    'Write "{{rows}}"',
    "no channel",
  ]);
});

test("unseen drops repeats, leaves the rest for later, and marks only by a commit", async () => {
  const rig = await rigOf([
    { id: "given", read: { path: "in.json" } },
    { id: "fresh", unseen: { items: "{{given.json.items}}", key: "id", max: 2 } },
    { if: "given.json.fail", fail: "not today" },
    out("{{fresh}}"),
  ]);
  const items = [1, 1, 2, 3].map((id) => ({ id }));
  rig.edit({ "in.json": JSON.stringify({ items, fail: true }) });
  expect((await rig.json("run a")).outcome).toBe("failed");
  rig.edit({ "in.json": JSON.stringify({ items }) });
  for (const expected of [[{ id: 1 }, { id: 2 }], [{ id: 3 }], []]) {
    await rig.cli("run a");
    expect(rig.out()).toEqual(expected);
  }
});

test("marks hold once they have moved into the shards", async () => {
  const rig = await rigOf([
    { id: "given", read: { path: "in.json" } },
    { id: "fresh", unseen: { items: "{{given.json}}" } },
    out("{{length fresh}}"),
  ]);
  for (const [count, fresh] of [
    [9000, 9000],
    [9100, 100],
    [30_000, 20_900],
    [30_000, 0],
  ]) {
    rig.edit({ "in.json": JSON.stringify([...Array(count).keys()]) });
    await rig.cli("run a");
    expect(rig.out()).toBe(fresh);
  }
});

test("each keeps order and bounds its parallelism", async () => {
  let [busy, most] = [0, 0];
  const slow: Script = async ({ prompt }) => {
    most = Math.max(most, (busy += 1));
    await delay(120 - Number(prompt) * 12);
    busy -= 1;
    return answer({ text: prompt });
  };
  const steps = [ask("{{item}}"), { append: { path: "log", text: "{{said.text}}" } }];
  const items = [1, 2, 3, 4, 5, 6, 7];
  const rig = await rigOf(
    [{ id: "all", each: { items, parallel: 3, steps } }, out("{{all}}")],
    slow,
  );
  await rig.cli("run a");
  expect([most, rig.state("log")]).toEqual([3, "1234567"]);
  expect(rig.out()[1]).toEqual({ item: 2, ok: true, error: null, said: { text: "2" } });
});

test("an optional item that fails stages nothing and stays unseen", async () => {
  let broken = true;
  const steps = [{ append: { path: "log", text: "{{item}}" } }, ask("{{item}}")];
  const rig = await rigOf(
    [
      { id: "fresh", unseen: { items: ["x", "y", "z"] } },
      { id: "all", each: { items: "{{fresh}}", optional: true, steps } },
      out("{{all}}"),
    ],
    (request, index) =>
      broken && request.prompt === "y" ? httpError(400, "no") : echo(request, index),
  );
  await rig.cli("run a");
  expect(rig.state("log")).toBe("xz");
  expect(rig.out()[1]).toMatchObject({ item: "y", ok: false, said: null });
  expect((await rig.json("status")).ok).toBe(true);

  await rig.cli("run a");
  expect((await rig.json("status")).problems[0]).toContain("every item failed");
  broken = false;
  await rig.cli("run a");
  expect(rig.state("log")).toBe("xzy");
});

test("optional does not hide a spent budget", async () => {
  const rig = await rigOf([{ each: { items: [1], optional: true, steps: [ask("x")] } }]);
  rig.write({ "profiles/poor.yaml": { budget: { tokens_per_day: 5 } } });
  expect((await rig.json("run a --profile poor")).reason).toContain("budget.tokens_per_day");
});

test("a retry pays only for the items that had no answer", async () => {
  const rig = await rigOf(
    [{ each: { items: [1, 2, 3, 4], parallel: 2, steps: [ask("{{item}}")] } }],
    (request, index) =>
      request.prompt === "3" && index < 4 ? httpError(503, "busy") : echo(request, index),
    { retry: { backoff: "1ms" } },
  );
  expect((await rig.json("run a")).outcome).toBe("committed");
  expect(
    rig
      .prompts()
      .filter((prompt) => prompt !== "3")
      .sort(),
  ).toEqual(["1", "2", "4"]);
});

test("items in turn see each other's writes, and items at once may not overwrite them", async () => {
  const steps = [
    { id: "count", read: { path: "out.json", optional: true } },
    out("{{add (or count.json 0) item}}"),
  ];
  const rig = await rigOf([{ each: { items: [1, 2, 3], steps } }]);
  rig.write({
    "jobs/b.yaml": {
      files: { read: ["*"], write: ["*"] },
      steps: [{ each: { items: [1, 2], parallel: 2, steps } }],
    },
  });
  await rig.cli("run a");
  expect((await rig.json("run b")).reason).toContain("two parallel items both change out.json");
  expect(rig.out()).toBe(6);
});

test("done inside each leaves the items after it unseen", async () => {
  const steps = [{ append: { path: "log", text: "{{item}}" } }, { done: "one a day" }];
  const rig = await rigOf([
    { id: "fresh", unseen: { items: [1, 2, 3] } },
    { each: { items: "{{fresh}}", steps } },
  ]);
  await rig.cli("run a");
  await rig.cli("run a");
  expect(rig.state("log")).toBe("12");
});

test("repeat sees the round before, and fails if until never holds", async () => {
  const loop = (max: number) => [
    {
      id: "last",
      repeat: { max, until: '(eq said.text "xxx")', steps: [ask("x{{previous.said.text}}")] },
    },
    out("{{last}}"),
  ];
  const enough = await rigOf(loop(5));
  await enough.cli("run a");
  expect([enough.prompts(), enough.out()]).toEqual([["x", "xx", "xxx"], { said: { text: "xxx" } }]);
  expect((await (await rigOf(loop(2))).json("run a")).reason).toContain(
    "still false after 2 rounds",
  );
});

test("the worst case counts every item and round", async () => {
  const asking = { ask: { text: "x", schema: SAYING, repairs: 0, max_tokens: 100 } };
  const inner = { repeat: { max: 3, steps: [asking] } };
  const rig = await rigOf([{ each: { items: [1, 2], steps: [inner] } }], echo, {
    schedule: "@daily",
  });
  const { worst_month } = await rig.json("rehearse --days 1");
  expect(worst_month.output).toBe(31 * 2 * 3 * 100);
});

test.each([
  ["[1, 2]", [1, 2], []],
  ["{{kept}}", "{{kept}}", [2]],
  ["{{or none kept}}", "{{or none kept}}", [2]],
])("a failure in a loop over %s unmarks only what came through unseen", async (_, items, again) => {
  const rig = await rigOf([
    { id: "fresh", unseen: { items: [1, 2, 3] } },
    { id: "kept", pick: { items: "{{fresh}}" } },
    { id: "none", pick: { items: [7], limit: 0 } },
    { each: { items, optional: true, steps: [{ if: "(eq item 2)", fail: "down" }] } },
    out("{{fresh}}"),
  ]);
  await rig.cli("run a");
  await rig.cli("run a");
  expect(rig.out()).toEqual(again);
});

test("an optional item that fails is in the report, and is no cause for alarm", async () => {
  const steps = [{ if: "(eq item 2)", fail: "the feed is gone" }];
  const rig = await rigOf([{ each: { items: [1, 2], optional: true, steps } }]);
  await rig.cli("run a");
  expect((await rig.json("status")).ok).toBe(true);
  const report = readFileSync((await rig.json("report")).path, "utf8");
  expect(report).toMatch(/1 run with failed items[^#]*the feed is gone/);
});
