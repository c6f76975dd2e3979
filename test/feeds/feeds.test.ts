import { expect, onTestFinished, test, vi } from "vitest";
import { decodeBody } from "../../src/feeds/decode.ts";
import { parseFeed } from "../../src/feeds/parse.ts";

const BASE = "https://example.org/blog/feed";
const rss = (items: string) =>
  `<rss version="2.0"><channel><title>F</title>${items}</channel></rss>`;

test.each([
  rss(`<item><guid>1</guid><title>Tea & <![CDATA[cake]]></title><link>/a</link>
    <description>&lt;p&gt;One&lt;/p&gt;&lt;script&gt;x&lt;/script&gt;two &amp;lt; 3</description>
    <pubDate>Mon, 01 Mar 2027 08:00:00 +0100</pubDate></item>`),
  `<feed xmlns="http://www.w3.org/2005/Atom"><title>F</title><entry><id>1</id>
    <title type="html">Tea &amp;amp; &lt;b&gt;cake&lt;/b&gt;</title><link rel="edit" href="/b"/><link href="/a"/>
    <summary>One two &lt; 3</summary><updated>2027-03-01T07:00:00</updated></entry></feed>`,
  JSON.stringify({
    version: "https://jsonfeed.org/version/1.1",
    title: "F",
    items: [
      {
        id: 1,
        title: "Tea & cake",
        url: "/a",
        content_html: "One<br>two &lt; 3",
        date_published: "2027-03-01T07:00:00Z",
      },
    ],
  }),
])("each format gives the same item (%#)", (text) => {
  expect(parseFeed(text, BASE)).toEqual([
    {
      id: "1",
      title: "Tea & cake",
      link: "https://example.org/a",
      summary: "One two < 3",
      published: "2027-03-01T07:00:00.000Z",
    },
  ]);
});

test("an item with no id gets a steady one, and a script is no link", () => {
  const [a, b] = parseFeed(
    rss("<item><title>A</title><link>javascript:x</link></item><item><title>B</title></item>"),
    BASE,
  );
  expect(a).toMatchObject({
    id: expect.stringMatching(/^[0-9a-f]{32}$/),
    link: "",
    published: null,
  });
  expect(b.id).not.toBe(a.id);
  expect(parseFeed(rss(""), BASE)).toEqual([]);
});

test.each([
  ["<!DOCTYPE html><html></html>", "a web page"],
  [rss("<item><title>A</title></item>").slice(0, -20), "not a whole"],
  [rss("<x>".repeat(200_000)), "not a whole"],
  [rss("<item><title>A</title></item>").replace("</channel></rss>", ""), "not a whole"],
  ["", "not a whole"],
])("what is no feed is refused (%#)", (text, words) => {
  expect(() => parseFeed(text, BASE)).toThrow(words);
});

test("entities are not expanded", () => {
  const doctype = '<!DOCTYPE r [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>';
  expect(parseFeed(doctype + rss("<item><title>&b;</title></item>"), BASE)[0].title).toBe("&b;");
});

test("a body is read in the encoding that it declares", () => {
  const declared = '<?xml version="1.0" encoding="windows-1252"?>';
  expect(decodeBody(Buffer.from(`${declared}\x93\xe9`, "latin1"), "text/xml")).toBe(
    `${declared}“é`,
  );
  expect(decodeBody(Buffer.from([0x93, 0xfa]), 'text/xml; charset="Shift_JIS"')).toBe("日");
  expect(decodeBody(Buffer.from("\ufeffé", "utf16le"), "text/xml; charset=utf-8")).toBe("é");
  expect(() => decodeBody(Buffer.from("x"), "text/xml; charset=klingon")).toThrow("klingon");
});

test("a link starts from xml:base", () => {
  const feed = `<feed xmlns="http://www.w3.org/2005/Atom" xml:base="http://blog.test/posts/"><title>F</title>
    <entry><id>1</id><link href="one.html"/></entry>
    <entry xml:base="old/"><id>2</id><link href="two.html"/></entry></feed>`;
  expect(parseFeed(feed, BASE).map(({ link }) => link)).toEqual([
    "http://blog.test/posts/one.html",
    "http://blog.test/posts/old/two.html",
  ]);
});

test("a title's entities are decoded, and its angle brackets stay", () => {
  const feed = rss("<item><title><![CDATA[It&#8217;s Vec<T> &amp; R&D?a&copy=2]]></title></item>");
  expect(parseFeed(feed, BASE)[0].title).toBe("It’s Vec<T> & R&D?a&copy=2");
});

test.each([
  ["Mon, 04 Jan 2027 10:00:00 CET", "2027-01-04T09:00:00.000Z"],
  ["Mon, 04 Jan 2027 10:00:00 EST", "2027-01-04T15:00:00.000Z"],
  ["Mon, 04 Jan 2027 10:00:00 Z", "2027-01-04T10:00:00.000Z"],
  ["4 Jan 2027", "2027-01-04T00:00:00.000Z"],
  ["04-Jan-2027 10:00", "2027-01-04T10:00:00.000Z"],
  ["Jan 4, 2027 10:00 PM", "2027-01-04T22:00:00.000Z"],
  ["2027-01-04", "2027-01-04T00:00:00.000Z"],
  ["2027-01-04 10:00:00", "2027-01-04T10:00:00.000Z"],
  ["2027-01-04T10:00:00.5-03:00", "2027-01-04T13:00:00.500Z"],
  ["Mon, 04 Jan 2027 10:00:00 IST", null],
  ["2027-01-04 10:00:00+02", "2027-01-04T08:00:00.000Z"],
  ["soon", null],
  ["", null],
])("the date %j is %s wherever the machine is", (date, published) => {
  vi.stubEnv("TZ", "Asia/Tokyo");
  onTestFinished(() => void vi.unstubAllEnvs());
  const feed = rss(`<item><title>T</title><pubDate>${date}</pubDate></item>`);
  expect(parseFeed(feed, BASE)[0].published).toBe(published);
});
