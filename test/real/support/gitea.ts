/* eslint-disable @typescript-eslint/no-explicit-any -- tests look freely into the API's replies */
import { chownSync, existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { execa } from "execa";
import { asciiJson } from "../../../src/forge/request.ts";
import { makeRemote, type Tree } from "./git-remote.ts";
import { freePort } from "./llama.ts";

export const CACHE = process.env.CRONRIG_TEST_CACHE ?? "/var/cache/cronrig-test";
const PROGRAM = join(CACHE, "gitea/bin/gitea");
const START_MS = 120_000;
/** Gitea refuses to run as root. */
const ACCOUNT =
  process.getuid?.() === 0 ? { username: "nobody", uid: 65534, gid: 65534 } : userInfo();

function settings(folder: string, port: number) {
  return `RUN_USER = ${ACCOUNT.username}
WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Error
`;
}

/** Gitea on loopback, with the user `acme`. `token` has only the rights that the docs ask for. */
export async function startGitea() {
  if (!existsSync(PROGRAM)) throw new Error(`${PROGRAM} is missing. .ci/run installs it`);
  const { uid, gid, username } = ACCOUNT;
  const folder = mkdtempSync(join(tmpdir(), "cronrig-gitea-"));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const config = join(folder, "app.ini");
  writeFileSync(config, settings(folder, port));
  for (const path of [folder, config]) chownSync(path, uid, gid);

  const env = { PATH: "/usr/bin:/bin", HOME: folder, USER: username };
  const options = { uid, gid, env, cwd: folder, extendEnv: false };
  const words = (line: string) => ["--config", config, "--work-path", folder, ...line.split(" ")];
  const command = async (line: string) => (await execa(PROGRAM, words(line), options)).stdout;
  const makeToken = (name: string, scopes: string) =>
    command(`admin user generate-access-token -u acme --raw -t ${name} --scopes ${scopes}`);
  await command("migrate");
  await command("admin user create --username acme --email acme@example.com --password for-tests");
  const ownerToken = await makeToken("owner", "all");
  const token = await makeToken("rig", "write:repository,write:issue");

  const server = execa(PROGRAM, words("web"), { ...options, all: true, reject: false });
  async function stop() {
    server.kill("SIGKILL");
    await server;
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }

  async function api(path: string, json?: object, method = json ? "POST" : "GET"): Promise<any> {
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: { authorization: `token ${ownerToken}`, "content-type": "application/json" },
      body: json && asciiJson(json),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text && JSON.parse(text);
  }

  const deadlineMs = Date.now() + START_MS;
  while (!(await api("/version").catch(() => undefined))) {
    if (server.exitCode !== null || Date.now() > deadlineMs) {
      await stop();
      throw new Error(`Gitea did not start:\n${(await server).all}`);
    }
    await delay(100);
  }

  let repos = 0;
  /** A new repository with these files on `main`, and the label `agent`. */
  async function makeRepo(files: Tree = { "README.md": "# App\n" }) {
    const name = `acme/app${++repos}`;
    const call = (path: string, json?: object, method?: string) =>
      api(`/repos/${name}${path}`, json, method);
    await api("/user/repos", { name: `app${repos}`, private: true, default_branch: "main" });
    const label = (await call("/labels", { name: "agent", color: "#00aabb" })).id;
    const remote = await makeRemote(`http://acme:${ownerToken}@127.0.0.1:${port}/${name}.git`);
    await remote.push(files);
    // Gitea takes note of a first push a moment after it has answered.
    while ((await call("")).empty) await delay(100);
    return {
      ...remote,
      name,
      label,
      api: call,
      issue: async (title: string, more: object = {}): Promise<number> =>
        (await call("/issues", { title, labels: [label], ...more })).number,
      pulls: () => call("/pulls?state=all&sort=oldest"),
      comments: () => call("/issues/comments"),
    };
  }

  return { url, token, makeRepo, stop };
}

export type Gitea = Awaited<ReturnType<typeof startGitea>>;
