import fc from "fast-check";
import { expect, test } from "vitest";
import { discord } from "../../src/channels/discord.ts";
import { split } from "../../src/channels/split.ts";
import { httpError } from "../support/model-server.ts";
import { talkingRig } from "../support/talking-rig.ts";

async function sending(type: string, text: string) {
  const channels = { ops: { type, url: { secret: "HOOK" } } };
  return talkingRig({ "jobs/a.yaml": { steps: [{ send: { to: "ops", text } }] } }, { channels });
}

const LOUD = "@everyone <!channel> <@1> [bank](https://example.org/a_b) é";

test.each([
  [
    "slack",
    {
      text: "@everyone &lt;!channel&gt; &lt;@1&gt; [bank](https://example.org/a_b) é",
      mrkdwn: false,
      parse: "none",
    },
  ],
  [
    "discord",
    {
      content: "@everyone \\<!channel\\> \\<@1\\> \\[bank\\](https://example.org/a_b) é",
      allowed_mentions: { parse: [] },
    },
  ],
  ["webhook", { text: LOUD, rig: "test", job: "a" }],
])("text stays text in %s", async (type, body) => {
  const rig = await sending(type, LOUD);
  await rig.cli("run a");
  expect(rig.hook.requests).toMatchObject([{ body }]);
});

test.each([
  ["https://e.example/Tea_(a_drink)", "https://e.example/Tea_(a_drink)"],
  ["(https://e.example/a_b) _c", "(https://e.example/a_b) \\_c"],
  ["https://e.example/?t[]=a_b", "https://e.example/?t%5B%5D=a_b"],
  ["https://e.example/[a](https://b.example)", "https://e.example/%5Ba%5D(https://b.example)"],
])("Discord gets %s as a working address", async (text, content) => {
  const rig = await sending("discord", text);
  await rig.cli("run a");
  expect(rig.hook.requests).toMatchObject([{ body: { content } }]);
});

test("ntfy gets long text in whole pieces, each under its limit", async () => {
  const text = "日".repeat(3000);
  const rig = await sending("ntfy", text);
  await rig.cli("run a");
  const pieces = rig.hook.requests.map(({ body }) => body);
  expect([pieces.join(""), pieces.map((piece) => Buffer.byteLength(piece))]).toEqual([
    text,
    [4095, 4095, 810],
  ]);
});

test("a rate limit is waited out, and a piece that went is not sent again", async () => {
  const rig = await sending("discord", `${"a".repeat(1500)}\n${"b".repeat(1500)}`);
  const replies = [
    httpError(200, {}),
    httpError(429, { retry_after: 0.05 }),
    httpError(502, ""),
    httpError(200, {}),
  ];
  rig.scripts.hook = (_, index) => replies[index];
  await rig.cli("run a");
  await rig.cli("sweep");
  expect(rig.hook.requests.map(({ body }) => body.content[0]).join("")).toBe("abbb");
  expect(await rig.json("outbox")).toEqual([]);
});

test("no piece is over the limit once escaped, and no word is lost", () => {
  const text = fc.string({
    unit: fc.constantFrom("a", "*", " ", "\n", "😀", "http://x_"),
    maxLength: 200,
  });
  const message = { key: "k", rig: "r", job: null, run: null };
  const property = fc.property(text, (whole) => {
    const pieces = split(whole, { ...discord, limit: 30 });
    for (const piece of pieces) {
      expect(
        (discord.request({ ...message, text: piece }).body as { content: string }).content.length,
      ).toBeLessThanOrEqual(30);
      expect(Buffer.from(piece).toString()).toBe(piece);
    }
    expect(pieces.join("").replace(/\s/g, "")).toBe(whole.replace(/\s/g, ""));
  });
  fc.assert(property, { seed: 5 });
});

test("a joined emoji stays whole, unless it is longer than a piece", () => {
  const family = "👩‍👩‍👧";
  expect(split(family.repeat(3), { ...discord, limit: 20 })).toEqual([family + family, family]);
  expect(split(family, { ...discord, limit: 6 })).toHaveLength(2);
});
