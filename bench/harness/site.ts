import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

/** On loopback: `/100` is a feed of so many items, and any other path is a webhook. */
export async function startSite(): Promise<string> {
  const server = createServer((request, response) => {
    const items = Array.from(
      { length: Number(request.url?.slice(1)) || 0 },
      (_, n) =>
        `<item><title>Item ${n}</title><link>/${n}</link><pubDate>4 Jan 2027 10:00 GMT</pubDate>` +
        `<description>&lt;p&gt;${"Some words. ".repeat(30)}&lt;/p&gt;</description></item>`,
    );
    const feed = `<rss version="2.0"><channel><title>Feed</title>${items.join("")}</channel></rss>`;
    request.resume().on("end", () => response.end(feed));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
