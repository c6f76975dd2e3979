import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { makeRig, REPOSITORY } from "./support/rig.ts";

const SOURCES = ["rig.yaml", "jobs", "personas", "profiles", "prompts", "schemas", "seeds"];
const source = (path: string) => readFileSync(join(REPOSITORY, path), "utf8");
const SEED = source("seeds/main/protocol.json");

function harbour() {
  const rig = makeRig();
  for (const path of SOURCES) {
    cpSync(join(REPOSITORY, path), join(rig.dir, path), { recursive: true });
  }
  return rig;
}

test.each(["", " --profile local", " --profile offline"])("validate%s passes", async (profile) => {
  expect(await harbour().json(`validate${profile}`)).toMatchObject({ ok: true, problems: [] });
});

test("the variants start alike, and a proposal is held to the state's own rules", () => {
  for (const path of ["protocol.json", "messages/0000-opening-tomas.md"]) {
    expect(source(`seeds/control/${path}`)).toBe(source(`seeds/main/${path}`));
  }
  const story = (name: string) => parse(source(`schemas/${name}.yaml`)).properties.story;
  expect(story("move")).toEqual(story("protocol"));
});

test("a rehearsed fortnight commits every slot", async () => {
  const rig = harbour();
  const { root } = await rig.json("rehearse --days 14", { now: "2027-03-22T00:00:00+01:00" });
  const runs = await rig.json(["runs", "--root", root]);
  expect(runs.filter(({ outcome }) => outcome !== "committed")).toEqual([]);
  expect(runs).toHaveLength(14 * 4 + 2);
  for (const variant of ["main", "control"]) {
    expect(readdirSync(join(root, "state", variant, "messages"))).toHaveLength(1 + 14 * 2);
  }
});

test("a reply is blocked until its own variant has the day's entry", async () => {
  const rig = harbour();
  const fire = async (job: string, time: string) =>
    (await rig.json(`fire ${job} --profile offline`, { now: `2027-03-${time}:00+01:00` })).outcome;
  expect(await fire("diary.main", "01T18:00")).toBe("committed");
  expect(await fire("diary.control", "02T18:00")).toBe("committed");
  expect(await fire("reply.main", "02T21:00")).toBe("blocked");
  expect(rig.state("main/messages/2027-03-02-2-tomas.md")).toBeUndefined();

  expect(await fire("diary.main", "02T21:10")).toBe("committed");
  expect(await fire("reply.main", "02T21:20")).toBe("committed");
});

test("the shared state changes when the judge agrees, and only then", async () => {
  const rig = harbour();
  const seen = new Set<string>();
  // The offline judge is seeded, and refuses about one proposal in four.
  for (let day = 10; day < 28 && seen.size < 2; day++) {
    const date = `2027-02-${day}`;
    const before = rig.state("main/protocol.json") ?? SEED;
    await rig.json("fire diary.main --profile offline", { now: `${date}T18:00:00+01:00` });
    await rig.json("fire reply.main --profile offline", { now: `${date}T21:00:00+01:00` });

    const after = rig.state("main/protocol.json") ?? "";
    const ruling = new RegExp(`- ${date}, (\\w+):`).exec(rig.state("main/rulings.md") ?? "")?.[1];
    const agreed = { revision: JSON.parse(before).revision + 1, agreed_on: date };
    if (ruling === "refused") expect(after).toBe(before);
    else expect(JSON.parse(after)).toMatchObject(agreed);
    expect(rig.state(`main/messages/${date}-2-tomas.md`)).toContain("placeholder");
    seen.add(ruling ?? "none");
  }
  expect([...seen].sort()).toEqual(["agreed", "refused"]);
  expect(rig.state("control/protocol.json")).toBe(SEED);
});

test("the starter rig runs at once, and again", async () => {
  const rig = makeRig();
  cpSync(join(REPOSITORY, "templates/starter"), rig.dir, { recursive: true });
  expect((await rig.json("run hello")).outcome).toBe("committed");
  expect((await rig.json("run hello")).outcome).toBe("committed");
  expect(rig.state("words.md")?.match(/^- /gm)).toHaveLength(2);
});
