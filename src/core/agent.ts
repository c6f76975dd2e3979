import type { Json, JsonObject } from "./json.ts";

/** A file that an agent has made or changed, or with no content deleted. */
export type FileChange = { path: string; base64: string | null; executable: boolean };

/** An agent's changes to a repository. It needs nothing else to become a commit. */
export type Patch = { repo: string; base: string; files: FileChange[]; diff: string };

/** One piece of work for an agent. */
export interface Assignment {
  command: string[];
  context: Json;
  env: Record<string, string>;
  network: boolean;
  image: string | undefined;
  /** What its result must meet. */
  schema: JsonObject | undefined;
  /** The tree that it starts with: these state files, or a checkout of one of the rig's repos. */
  tree: { files: { path: string; bytes: Buffer }[] } | { repo: string };
  /** Set if it speaks the Agent Client Protocol. */
  acp: { prompt: string; allow: string[] } | undefined;
  signal: AbortSignal;
  /** Takes its transcript, piece by piece, already masked and capped. */
  record: (text: string) => void;
  /** Takes each answer to a request for permission. */
  ruled: (ruling: Ruling) => void;
}

export interface Ruling {
  /** Of tool. */
  kind: string;
  title: string;
  allowed: boolean;
}

export type Handiwork = {
  /** The text of its result file, if it wrote one. */
  result: string | null;
  files: FileChange[];
  patch: Patch | null;
  /** The end of its transcript. */
  transcript: string;
};

/** Rejects with a Fault unless the agent exits with 0 and leaves only plain, secret-free files. */
export type Agent = (assignment: Assignment) => Promise<Handiwork>;

export type Issue = {
  number: number;
  title: string;
  body: string;
  author: string;
  labels: string[];
  url: string;
};

export interface IssueWish {
  repo: string;
  label: string;
  /** The issues that are asking for work, oldest first. */
  issues: number[];
  attempts: number;
}

export interface IssueChoice {
  issue: number | undefined;
  /** Those that have only now used up their attempts. */
  exhausted: number[];
}

export interface PullRequest {
  patch: Patch;
  issue: number;
  title: string;
  body: string;
}
