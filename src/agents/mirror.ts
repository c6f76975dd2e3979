import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { FileChange } from "../core/agent.ts";
import { Fault } from "../core/errors.ts";
import { randomHex, sha256 } from "../core/hash.ts";
import type { Repo } from "../rig/repos.ts";
import { type Access, git, type GitOptions } from "./git.ts";
import { type Listing, MODES } from "./tree.ts";

/** The repository's own attributes must change no byte on the way out, and start no filter. */
const ATTRIBUTES = "* -text -eol -ident -filter -working-tree-encoding !diff\n";
/** Any other failure to fetch or push is taken for the network's, or the forge's. */
const LASTING =
  /Authentication failed|could not read Username|not found|not our ref|error: (30\d|40[0-4])|rejected\]|Permission to .* denied/;
const DIVERGED = /\[rejected\]/;
const LONGEST_SILENCE_SECONDS = 60;
/** How far git looks for a NUL. */
const SNIFFED_BYTES = 8000;

/**
 * A bare clone that no agent ever sees, kept between runs. An agent's files reach it only as bytes
 * on git's stdin, so nothing that an agent wrote is ever configuration.
 */
export class Mirror {
  private readonly url: string;
  private readonly dir: string;

  constructor(
    private readonly repo: Repo,
    private readonly access: Access,
  ) {
    this.url = `${repo.url}/${repo.name}.git`;
    this.dir = access.root.path(`cache/repos/${sha256(this.url).slice(0, 16)}.git`);
  }

  /** Brings the base branch up to date, and gives its commit. */
  async fetch(): Promise<string> {
    await this.create();
    // Each commit fetched keeps a ref of its own, so that processes never contend for one.
    const branch = this.repo.branch === undefined ? "HEAD" : `refs/heads/${this.repo.branch}`;
    const head = (await this.remote(["ls-remote", this.url, branch])).split(/\s/)[0] ?? "";
    if (head === "")
      throw new Fault(`${this.repo.name} has no ${branch}. Check the repo's branch`, {
        general: true,
      });
    return this.have(head);
  }

  async have(commit: string): Promise<string> {
    await this.create();
    const ref = `refs/cronrig/${commit}`;
    const known = (): Promise<string> => this.git(["for-each-ref", ref]);
    if ((await known()) !== "") return commit;
    await this.remote([
      "fetch",
      "--quiet",
      "--no-tags",
      "--no-write-fetch-head",
      this.url,
      `${commit}:${ref}`,
    ]).catch(async (error: unknown) => {
      if ((await known()) === "") throw error;
    });
    return commit;
  }

  /** Writes a commit's files into `scratch`/work, and its ignore rules beside that. */
  async checkOut(commit: string, scratch: string): Promise<Listing> {
    const env = { GIT_INDEX_FILE: join(scratch, "index") };
    await this.git(["read-tree", commit], { env });
    await this.git(["--work-tree", join(scratch, "work"), "checkout-index", "--all"], { env });
    const entries = (await this.git(["ls-tree", "-r", "-z", commit])).split("\0").filter(Boolean);
    const listing: Listing = new Map(
      entries.map((entry) => [
        entry.slice(entry.indexOf("\t") + 1),
        entry.slice(0, entry.indexOf("\t")).replace(/ \w+ /, " "),
      ]),
    );
    const rules = [...listing.keys()].filter((path) => /(^|\/)\.gitignore$/.test(path));
    mkdirSync(join(scratch, "rules"));
    await this.git(["--work-tree", join(scratch, "rules"), "checkout-index", "-z", "--stdin"], {
      env,
      input: nulEnded(rules),
    });
    return listing;
  }

  /** By the rules as they were committed, whatever the agent has made of them. */
  async ignored(paths: string[], scratch: string): Promise<Set<string>> {
    if (paths.length === 0) return new Set();
    const cwd = join(scratch, "rules");
    const words = ["--work-tree", cwd, "check-ignore", "--no-index", "-z", "--stdin"];
    const output = await this.git(words, {
      cwd,
      input: nulEnded(paths.map((path) => `./${path}`)),
      mayExitWith: 1,
    });
    return new Set(output.split("\0").map((path) => path.slice("./".length)));
  }

  /** The same arguments always give the same commit, so pushing it twice does no harm. */
  async commit(base: string, files: FileChange[], message: string, atMs: number): Promise<string> {
    const data = (bytes: Buffer): Buffer[] => [
      Buffer.from(`data ${bytes.length}\n`),
      bytes,
      Buffer.from("\n"),
    ];
    const line = (text: string): Buffer => Buffer.from(`${text}\n`);
    const ref = `refs/cronrig/draft-${randomHex(8)}`;
    const [gone, written] = [
      files.filter(({ base64 }) => base64 === null),
      files.filter(({ base64 }) => base64 !== null),
    ];
    const input = Buffer.concat([
      line(
        `commit ${ref}\nmark :1\ncommitter cronrig <cronrig@localhost> ${Math.floor(atMs / 1000)} +0000`,
      ),
      ...data(Buffer.from(message)),
      line(`from ${base}`),
      ...gone.map(({ path }) => line(`D ${JSON.stringify(path)}`)),
      ...written.flatMap(({ path, base64, executable }) => [
        line(`M ${executable ? MODES.executable : MODES.file} inline ${JSON.stringify(path)}`),
        ...data(Buffer.from(base64 ?? "", "base64")),
      ]),
      line(`\nget-mark :1\nreset ${ref}\n`),
    ]);
    return (await this.git(["fast-import", "--quiet"], { input })).trim();
  }

  /** A person rules on this, so a NUL in a script must not leave only "binary files differ". */
  async diff(base: string, commit: string, files: FileChange[]): Promise<string> {
    const words = ["diff-tree", "--patch", "--no-ext-diff", "--no-textconv"];
    const parts = [await this.git([...words, base, commit])];
    const env = { GIT_LITERAL_PATHSPECS: "1" };
    for (const { path } of files.filter(isDisguised)) {
      parts.push(await this.git([...words, "--text", base, commit, "--", path], { env }));
    }
    return parts.join("\n");
  }

  async push(commit: string, branch: string): Promise<void> {
    await this.remote(["push", "--quiet", this.url, `${commit}:refs/heads/${branch}`]);
  }

  private async create(): Promise<void> {
    if (existsSync(this.dir)) return;
    const draft = `${this.dir}.${randomHex(8)}`;
    mkdirSync(join(draft, "info"), { recursive: true });
    try {
      await this.git(["init", "--quiet", "--bare", "--template="], { env: { GIT_DIR: draft } });
      writeFileSync(join(draft, "info/attributes"), ATTRIBUTES);
      if (!existsSync(this.dir)) renameSync(draft, this.dir);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  }

  private async remote(words: string[]): Promise<string> {
    const login = Buffer.from(
      `x-access-token:${this.access.secrets.get(this.repo.token)}`,
    ).toString("base64");
    const settings = {
      "http.extraHeader": `Authorization: Basic ${login}`,
      "http.followRedirects": "false",
      "http.lowSpeedLimit": "1",
      "http.lowSpeedTime": String(LONGEST_SILENCE_SECONDS),
      "advice.pushUpdateRejected": "false",
    };
    try {
      return await this.git(words, { settings });
    } catch (error) {
      throw error instanceof Fault && !error.general ? this.explain(error) : error;
    }
  }

  /** Whatever goes wrong on the way to the forge, a timeout too, is no fault of the issue's. */
  private explain({ message }: Fault): Fault {
    const { name, token } = this.repo;
    const general = true;
    if (this.access.signal.aborted)
      return new Fault(`git was still waiting for ${name} when time ran out`, {
        general,
        passing: true,
      });
    if (!LASTING.test(message)) return new Fault(message, { general, passing: true });
    const advice = DIVERGED.test(message)
      ? "The branch has other commits. Delete it, and run: cronrig outbox retry"
      : `Check the repo's name, and what ${token} may do`;
    return new Fault(`${message.replace(/\.$/, "")}. ${advice}`, { general });
  }

  private git(words: string[], options: GitOptions = {}): Promise<string> {
    return git(this.dir, words, this.access, options);
  }
}

/** Git takes it for binary, though nine tenths of it are text. */
function isDisguised({ base64 }: FileChange): boolean {
  const bytes = Buffer.from(base64 ?? "", "base64");
  if (!bytes.subarray(0, SNIFFED_BYTES).includes(0)) return false;
  const text = bytes.toString();
  return text.replace(/[^\P{Cc}\s]|\ufffd/gu, "").length >= text.length * 0.9;
}

function nulEnded(paths: string[]): string {
  return paths.map((path) => `${path}\0`).join("");
}
