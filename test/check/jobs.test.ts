import { expect, test } from "vitest";
import { answer, modelServer } from "../support/model-server.ts";
import { makeRig, rigYaml, SAYING } from "../support/rig.ts";

const now = "2027-03-01T08:00:00Z";

test("each variant has its own vars, model, persona and files; judges keep their model", async () => {
  const server = await modelServer(({ prompt }) =>
    answer(prompt.includes("proposal") ? { approved: true, reason: "fine" } : { text: "said" }),
  );
  const model = (name: string) => ({ api: "openai", url: server.url, model: name });
  const rig = makeRig({
    "rig.yaml": rigYaml(undefined, { models: { default: model("usual"), big: model("large") } }),
    "personas/a.md": "A",
    "personas/b.md": "B",
    "jobs/x.yaml": {
      vars: { tone: "dry", topic: "tides" },
      variants: { a: {}, b: { vars: { tone: "warm" }, model: "big" } },
      files: { write: ["{{variant}}/*"] },
      steps: [
        {
          id: "said",
          ask: { persona: "{{variant}}", text: "{{vars.tone}} {{vars.topic}}", schema: SAYING },
        },
        { judge: { text: "Rule", proposal: "{{said}}" } },
        { write: { path: "{{variant}}/out.md", text: "{{job}} {{said.text}}" } },
      ],
    },
  });

  expect(await rig.json("run x.b")).toMatchObject({ outcome: "committed", files: ["b/out.md"] });
  expect(rig.state("b/out.md")).toBe("x.b said");
  expect(server.requests.map(({ body }) => body.model)).toEqual(["large", "usual"]);
  expect(server.requests[0].prompt).toContain("warm tides");
  expect(server.requests[0].body.messages[0].content).toMatch(/^B/);
  expect((await rig.json("run x")).error).toContain("Name one of: x.a, x.b");
});

test("a profile merges maps, removes a key with null, and owns its mistakes", async () => {
  const models = { default: { api: "openai", model: "m", key: "KEY" } };
  const rig = makeRig({
    "rig.yaml": rigYaml(undefined, { models }),
    "profiles/local.yaml": { models: { default: { model: "small", key: null } } },
    "profiles/bad.yaml": "# A comment\ntimezone: Mars\n",
  });
  const local = await rig.json("config --profile local");
  expect(local.models).toEqual({ default: { api: "openai", model: "small" } });
  expect((await rig.json("validate --profile bad")).problems).toMatchObject([
    { file: "profiles/bad.yaml", line: 2 },
  ]);
  const absent = await rig.json("config --profile locl");
  expect([absent.exit, absent.error]).toEqual([2, expect.stringContaining('mean "local"')]);
});

test("a state file's schema holds when it is written and when it is read", async () => {
  const files = { read: ["s.json"], write: ["s.json"] };
  const rig = makeRig({
    "rig.yaml": rigYaml(undefined, { schemas: { "s.json": "saying" } }),
    "schemas/saying.yaml": SAYING,
    "seeds/s.json": '{"text": "seed"}',
    "jobs/put.yaml": { files, steps: [{ write: { path: "s.json", json: { text: 3 } } }] },
    "jobs/get.yaml": { files, steps: [{ read: { path: "s.json" } }] },
  });
  const broken = { outcome: "failed", reason: expect.stringMatching(/s\.json.*breaks its schema/) };
  expect(await rig.json("run put")).toMatchObject(broken);
  expect(rig.state("s.json")).toBe('{"text": "seed"}');
  rig.edit({ "s.json": "{}" });
  expect(await rig.json("run get")).toMatchObject(broken);
});

test("one broken job stops no other", async () => {
  const rig = makeRig({
    "jobs/good.yaml": { schedule: "0 8 * * *", steps: [{ done: "fine" }] },
    "jobs/bad.yaml": "schedule: */5 * * * *\nsteps: [{ done: fine }]\n",
    "jobs/torn.yaml": "steps: [",
    "schemas/torn.yaml": "type: objet",
  });
  expect((await rig.json("fire good", { now })).outcome).toBe("committed");

  const refused = await rig.json("fire bad", { now });
  expect([refused.exit, refused.problems]).toMatchObject([2, [{ file: "jobs/bad.yaml" }]]);

  const next = await rig.cli("next --count 1 --json", { now });
  expect(JSON.parse(next.stdout)).toEqual([{ job: "good", slot: "2027-03-02T08:00:00+00:00" }]);
  expect(next.stderr).toContain("left out: jobs/bad.yaml:1");
  expect((await rig.json("config")).jobs).toMatchObject([{ job: "good" }]);

  const status = await rig.json("status", { now });
  expect(status.exit).toBe(1);
  expect(status.problems.join("\n")).toContain("jobs/torn.yaml");
});
