/* eslint-disable @typescript-eslint/no-explicit-any -- the API's description is untyped */
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";
import { scratch } from "../../support/rig.ts";
import { makeRemote, PLAIN_GIT } from "./git-remote.ts";
import { describedCall, exampleOf } from "./openapi.ts";

export const TOKEN = "a-token-for-the-local-server";
const NAME = "acme/app";
const API = `/api/v3/repos/${NAME}`;

type Reply = [status: number, body: any, headers?: Record<string, string>];

/**
 * One repository on loopback, as GitHub Enterprise Server would serve it. The test fails if any
 * request or reply departs from GitHub's own description of its API.
 */
export async function startGithub() {
  const dir = scratch();
  const bare = join(dir, `${NAME}.git`);
  await execa("git", ["init", "--quiet", "--bare", "--initial-branch=main", bare]);
  const remote = await makeRemote(bare);
  await remote.push({ "README.md": "# App\n" });

  const [items, pulls, comments]: any[][] = [[], [], []];
  const faults: string[] = [];

  function add(title: string, more: object = {}): number {
    const [example] = exampleOf("issues/list-for-repo", 200);
    const labels = [{ ...example.labels[0], name: "agent" }];
    const number = items.length + 1;
    items.push({ ...example, pull_request: undefined, number, title, labels, ...more });
    return number;
  }
  const addPull = (title: string, more: object = {}) =>
    add(title, { pull_request: exampleOf("issues/list-for-repo", 200)[0].pull_request, ...more });

  function page(all: any[], url: URL): Reply {
    const size = Math.min(Number(url.searchParams.get("per_page") ?? 30), 100);
    const number = Number(url.searchParams.get("page") ?? 1);
    const next = new URL(url);
    next.pathname = next.pathname.replace(API, "/api/v3/repositories/1");
    next.searchParams.set("page", String(number + 1));
    const headers = number * size < all.length ? { link: `<${next}>; rel="next"` } : undefined;
    return [200, all.slice((number - 1) * size, number * size), headers];
  }

  const inState = (url: URL) => (item: any) =>
    ["all", item.state].includes(url.searchParams.get("state") ?? "open");

  const operations: Record<string, (url: URL, body: any, path: any) => Reply | Promise<Reply>> = {
    "repos/get": () => {
      const noFork = { source: undefined, parent: undefined, template_repository: null };
      const own = { ...noFork, language: null, default_branch: "main" };
      return [200, { ...exampleOf("repos/get", 200), ...own }];
    },
    "issues/list-for-repo": (url) => {
      const label = url.searchParams.get("labels");
      const labelled = items.filter(({ labels }) =>
        labels.some((each: any) => (each.name ?? each) === label),
      );
      return page(labelled.filter(inState(url)).reverse(), url);
    },
    "pulls/list": (url) => {
      const found = pulls.filter(({ head }) => head.label === url.searchParams.get("head"));
      return page(found.filter(inState(url)), url);
    },
    "pulls/create": async (_, { title, body, head, base }) => {
      const known = (await remote.branches())!;
      const isOpen = pulls.some((pull) => pull.head.ref === head && pull.state === "open");
      if (isOpen || !known.includes(head) || !known.includes(base)) {
        const errors = [{ resource: "PullRequest", code: "custom", message: "It cannot be made" }];
        return [422, { message: "Validation Failed", documentation_url: "", errors }];
      }
      const own = (example: any) => ({
        ...example,
        ...{ number: items.length + 1, title, body, labels: [], requested_teams: [] },
        head: { ...example.head, ref: head, label: `acme:${head}` },
      });
      const made = own(exampleOf("pulls/create", 201));
      pulls.push(own(exampleOf("pulls/list", 200)[0]));
      addPull(title, { labels: [] });
      return [201, made];
    },
    "issues/list-comments": (url, _, path) =>
      page(
        comments.filter(({ issue_url }) => issue_url.endsWith(`/${path.issue_number}`)),
        url,
      ),
    "issues/create-comment": (url, { body }) => {
      const issue_url = url.href.replace("/comments", "");
      comments.push({ ...exampleOf("issues/create-comment", 201), body, issue_url });
      return [201, comments.at(-1)];
    },
  };

  async function serveApi(request: IncomingMessage, response: ServerResponse, url: URL) {
    const sent = await text(request);
    const body = sent === "" ? undefined : JSON.parse(sent);
    expect(request.headers).toMatchObject({
      authorization: `Bearer ${TOKEN}`,
      accept: "application/vnd.github+json",
      "user-agent": expect.stringContaining("cronrig"),
    });
    const call = describedCall(request.method!, url.pathname.slice("/api/v3".length));
    expect(call.path).toMatchObject({ owner: "acme", repo: "app" });
    call.checkRequest(url.searchParams, body);
    const [status, reply, headers] = await operations[call.id](url, body, call.path);
    const json = JSON.stringify(reply);
    call.checkReply(status, JSON.parse(json));
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(json);
  }

  async function serveGit(request: IncomingMessage, response: ServerResponse, url: URL) {
    const { headers, method } = request;
    expect(headers.authorization).toBe(`Basic ${btoa(`x-access-token:${TOKEN}`)}`);
    const { stdout } = await execa("git", ["http-backend"], {
      input: await buffer(request),
      encoding: "latin1",
      stripFinalNewline: false,
      env: {
        ...PLAIN_GIT,
        GIT_PROJECT_ROOT: dir,
        GIT_HTTP_EXPORT_ALL: "1",
        GIT_PROTOCOL: String(headers["git-protocol"] ?? ""),
        REMOTE_USER: "acme",
        REQUEST_METHOD: method,
        PATH_INFO: url.pathname,
        QUERY_STRING: url.search.slice(1),
        CONTENT_TYPE: headers["content-type"],
      },
    });
    const split = stdout.indexOf("\r\n\r\n");
    const lines = stdout.slice(0, split).split("\r\n");
    response.writeHead(200, Object.fromEntries(lines.map((line) => line.split(": "))));
    response.end(stdout.slice(split + 4), "latin1");
  }

  const server = createServer((request, response) => {
    const url = new URL(request.url!, `http://${request.headers.host}`);
    const serve = url.pathname.startsWith("/api/") ? serveApi : serveGit;
    serve(request, response, url).catch((error) => {
      faults.push(`${request.method} ${request.url}: ${error}`);
      response.writeHead(400).end();
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
    expect(faults).toEqual([]);
  });

  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { ...remote, url, name: NAME, issue: add, addPull, pulls, comments };
}
