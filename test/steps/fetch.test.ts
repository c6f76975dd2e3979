import { execa } from "execa";
import { expect, test } from "vitest";
import { filesIn } from "../engine/support.ts";
import {
  httpError,
  modelServer,
  type Script,
  type ScriptedReply,
} from "../support/model-server.ts";
import { makeRig } from "../support/rig.ts";

const TOKEN = "tok-0123456789";
const AUTH = { Authorization: { secret: "TOKEN", prefix: "Bearer " } };
const redirect = (location: string) => httpError(302, "", { location });

async function fetching(script: Script, args: object = {}, more: object = {}) {
  const site = await modelServer(script);
  const steps = [
    { id: "got", fetch: { url: `${site.url}/page`, ...args } },
    { write: { path: "out.json", json: "{{got}}" } },
  ];
  const job = {
    schedule: "@daily",
    hosts: ["127.0.0.1"],
    retry: { attempts: 1 },
    files: { write: ["*"] },
    steps,
    ...more,
  };
  const rig = makeRig({ "jobs/a.yaml": job });
  await rig.cli("secret set TOKEN", { input: TOKEN });
  return { ...rig, site, got: () => JSON.parse(rig.state("out.json")!) };
}

test("JSON comes with its query and secret header, and the secret is kept out of the root", async () => {
  const args = { as: "json", query: { q: "a&b=c {{job}}" }, headers: AUTH };
  const rig = await fetching(
    ({ headers }) => httpError(200, { echo: headers.authorization }),
    args,
  );
  await rig.cli("run a");
  expect(rig.site.requests[0]).toMatchObject({
    path: "/v1/page?q=a%26b%3Dc%20a",
    headers: { authorization: `Bearer ${TOKEN}` },
  });
  expect(rig.got()).toMatchObject({ ok: true, status: 200, json: { echo: "Bearer [TOKEN]" } });
  expect((await execa("grep", ["-rl", TOKEN, rig.root], { reject: false })).stdout).toBe("");
});

test("a secret header follows no redirect to another origin", async () => {
  const other = await modelServer(() => httpError(200, "there"));
  const rig = await fetching(({ path }) => redirect(path.endsWith("page") ? "/moved" : other.url), {
    headers: AUTH,
  });
  await rig.cli("run a");
  expect(rig.got().text).toBe("there");
  const sent = [...rig.site.requests, ...other.requests].map(({ headers }) =>
    Boolean(headers.authorization),
  );
  expect(sent).toEqual([true, true, false]);
});

test("hosts binds validate, and every redirect", async () => {
  const other = await modelServer(() => httpError(200, "there"));
  const rig = await fetching(() => redirect(other.url.replace("127.0.0.1", "localhost")));
  expect((await rig.json("run a")).reason).toContain("the job may not reach localhost");
  expect(other.requests).toEqual([]);

  const unlisted = await fetching(
    () => httpError(200, ""),
    {},
    { hosts: ["http://127.0.0.1:80/"] },
  );
  expect((await unlisted.cli("validate")).stdout).toContain("Write only the name, as in 127.0.0.1");
});

const endless: ScriptedReply = (response) => {
  const more = () => response.write("<item>".repeat(20_000), more);
  more();
};

test.each<[string, ScriptedReply, RegExp]>([
  ["an endless feed", endless, /8 MiB/],
  ["a silent feed", (response) => void response.write("<rss>"), /no whole reply in 500ms/],
  ["a page", httpError(200, "<html><body>Hello</body></html>"), /feed/],
  ["a loop", redirect("/page"), /redirects more than 5 times/],
  ["a refusal", httpError(403, { message: "go away" }), /403.*go away/],
])("%s fails by name", async (_, reply, problem) => {
  const rig = await fetching(() => reply, { as: "feed", timeout: "500ms" });
  const { reason } = await rig.json("run a");
  expect(reason).toMatch(problem);
  expect(reason).toContain(`got: ${rig.site.url}/page`);
});

test("an optional failure is a result, and a passing one is otherwise retried", async () => {
  const flaky: Script = (_, index) => httpError(index === 0 ? 503 : 200, "text");
  const optional = await fetching(flaky, { optional: true });
  await optional.cli("run a");
  expect(optional.got()).toMatchObject({ ok: false, status: 503, text: null });
  const needed = await fetching(flaky, {}, { retry: { backoff: "1ms" } });
  expect(await needed.json("run a")).toMatchObject({ outcome: "committed", attempts: 2 });
});

test("JSON that breaks its schema reaches no later step", async () => {
  const rig = await fetching(() => httpError(200, [1]), { schema: { type: "object" } });
  expect((await rig.json("run a")).reason).toContain("breaks the schema");
});

test("a rehearsal fetches each address once, and a dry run posts nothing", async () => {
  const rig = await fetching(() => httpError(200, "text"));
  expect((await rig.json("rehearse --days 5")).jobs[0].outcomes).toEqual({ committed: 5 });
  expect(rig.site.requests).toHaveLength(1);
  const posting = await fetching(() => httpError(200, "text"), { json: { a: 1 } });
  expect((await posting.json("run a --dry-run")).reason).toContain("only GET");
  expect(posting.site.requests).toEqual([]);
});

test("a 64-bit id keeps its digits, from a reply and from a state file", async () => {
  const body = '[9007199254740993,9007199254740992,"a \\" 9007199254740993",0.12345678901234567]';
  const kept = ["9007199254740993", 9007199254740992, 'a " 9007199254740993', 0.12345678901234566];
  const rig = await fetching(() => httpError(200, body), { as: "json" });
  await rig.cli("run a");
  expect(rig.got().json).toEqual(kept);

  const steps = [
    { id: "ids", read: { path: "ids.json" } },
    { write: { path: "copy.json", json: "{{ids.json}}" } },
  ];
  rig.write({
    "seeds/ids.json": body,
    "jobs/b.yaml": { files: { read: ["*"], write: ["*"] }, steps },
  });
  await rig.cli("run b");
  expect(JSON.parse(rig.state("copy.json")!)).toEqual(kept);
  expect((await rig.cli("show b")).stdout).toContain("read ids ids.json\nwrite#2 copy.json\n");
});

test.each([200, 404])("no part of a secret address comes back in a %i", async (status) => {
  const rig = await fetching(
    ({ path }) => httpError(status, `no ${path}, nor ${path.split(/[/=&]/).join(" ")}`),
    { url: { secret: "FEED" }, query: { key: { secret: "QUOTED" } } },
  );
  await rig.cli("secret set FEED", {
    input: `${rig.site.url}/k3yInThePath42/k8s-operator?token=PRIVATE1TOKEN`,
  });
  await rig.cli("secret set QUOTED", { input: "it's-a-secret" });
  const { stdout, stderr } = await rig.cli("run a");
  const everything = [stdout, stderr, ...Object.values(filesIn(rig.root))].join("\n");
  expect(everything).toContain(", nor ");
  expect(everything).not.toMatch(/k3yInThePath|PRIVATE1TOKEN|s-a-secret/);
  if (status === 200) expect(rig.got().text).toContain(" k8s-operator");
});
