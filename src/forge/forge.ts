import type { Issue } from "../core/agent.ts";
import { SECOND_MS } from "../core/duration.ts";
import { Fault } from "../core/errors.ts";
import type { Repo } from "../rig/repos.ts";
import { type Answer, type Connection, request } from "./request.ts";

const MOST_PAGES = 200;

interface WireIssue {
  number: number;
  title: string;
  body?: string | null;
  user: { login: string } | null;
  labels: (string | { name?: string })[] | null;
  html_url: string;
  pull_request?: object | null;
}

export function branchFor(issue: number): string {
  return `cronrig-issue-${issue}`;
}

/** One repository on GitHub, Gitea or Forgejo, whose APIs differ in little that matters here. */
export class Forge {
  private base: string | undefined;
  private hasWritten = false;

  constructor(
    private readonly repo: Repo,
    private readonly connection: Connection,
  ) {
    this.base = repo.branch;
  }

  /** Every open issue with the label, oldest first. */
  async issues(label: string): Promise<Issue[]> {
    const paging = this.repo.type === "github" ? "per_page=100" : "limit=50&type=issues";
    const found = await this.all<WireIssue>(
      "/issues",
      `?state=open&labels=${encodeURIComponent(label)}&${paging}`,
    );
    const issues = found
      .filter((each) => !each.pull_request)
      .map(({ number, title, body, user, labels, html_url: url }) => ({
        number,
        title,
        body: body ?? "",
        author: user?.login ?? "",
        labels: (labels ?? []).map((each) => (typeof each === "string" ? each : (each.name ?? ""))),
        url,
      }))
      // Asked for a label that it does not have, Gitea lists every issue.
      .filter(({ labels }) => labels.some((each) => each.toLowerCase() === label.toLowerCase()));
    return [...new Map(issues.map((issue) => [issue.number, issue])).values()].sort(
      (a, b) => a.number - b.number,
    );
  }

  /** The number of the branch's pull request, whether that is open, merged or closed. */
  async findPull(branch: string): Promise<number | undefined> {
    const { type, name } = this.repo;
    if (type === "github") {
      const query = `?state=all&head=${name.split("/")[0]}:${branch}`;
      return (await this.all<{ number: number }>("/pulls", query))[0]?.number;
    }
    const path = `/pulls/${encodeURIComponent(await this.baseBranch())}/${branch}`;
    return (
      await request<{ number: number }>(this.repo, this.connection, path, { mayBeAbsent: true })
    ).body?.number;
  }

  async openPull({
    branch,
    title,
    body,
  }: Record<"branch" | "title" | "body", string>): Promise<number> {
    const json = { head: branch, base: await this.baseBranch(), title, body };
    try {
      return (await this.write<{ number: number }>("/pulls", json)).number;
    } catch (error) {
      // It may have been made all the same, by this request or by one whose reply was lost.
      const made =
        error instanceof Fault && !error.retryAfterMs ? await this.findPull(branch) : undefined;
      if (made === undefined) throw error;
      return made;
    }
  }

  async hasComment(issue: number, marker: string): Promise<boolean> {
    const query = this.repo.type === "github" ? "?per_page=100" : "";
    const comments = await this.all<{ body?: string }>(`/issues/${issue}/comments`, query);
    return comments.some(({ body }) => body?.includes(marker));
  }

  async comment(issue: number, body: string): Promise<void> {
    await this.write(`/issues/${issue}/comments`, { body });
  }

  private async baseBranch(): Promise<string> {
    this.base ??= (await request<{ default_branch: string }>(this.repo, this.connection, "")).body
      ?.default_branch;
    return this.base ?? "";
  }

  private async write<Body>(path: string, json: object): Promise<Body> {
    const { clock, signal } = this.connection;
    // GitHub asks for a second between writes.
    if (this.hasWritten && this.repo.type === "github") await clock.sleep(SECOND_MS, signal);
    this.hasWritten = true;
    return (await request<Body>(this.repo, this.connection, path, { json })).body as Body;
  }

  private async all<Item>(path: string, query: string): Promise<Item[]> {
    const items: Item[] = [];
    let next: string | undefined = query;
    for (let page = 0; next !== undefined; page++) {
      const answer: Answer<Item[]> = await request(this.repo, this.connection, path + next);
      if (!Array.isArray(answer.body) || page === MOST_PAGES) {
        throw new Fault(`${this.repo.name}${path} is no list, or has over ${MOST_PAGES} pages`, {
          general: true,
        });
      }
      items.push(...answer.body);
      next = answer.next;
    }
    return items;
  }
}
