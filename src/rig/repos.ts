import type { FromSchema } from "json-schema-to-ts";
import { own } from "../core/json.ts";
import { mapValues } from "../core/shape.ts";
import { FilePolicy } from "../policy/files.ts";
import { parseGlob } from "../policy/glob.ts";
import { SECRET_NAME, TEXTS, WEB_ADDRESS } from "./format.ts";
import { checkGlobs } from "./globs.ts";
import type { Place } from "./problems.ts";

/** Each of these makes the forge, or the next person's git, run or fetch something. */
const PROTECTED = [
  ".github/workflows",
  ".github/actions",
  ".gitea/workflows",
  ".forgejo/workflows",
  "**/.gitattributes",
  "**/.gitmodules",
] as const;

export const REPO = {
  type: "object",
  additionalProperties: false,
  required: ["type", "name", "token"],
  properties: {
    type: { enum: ["github", "gitea"], description: "`gitea` also serves for Forgejo." },
    url: { ...WEB_ADDRESS, description: "The forge's own address. Default: https://github.com." },
    name: {
      type: "string",
      pattern: "^\\w[\\w.-]*/[\\w.-]*\\w[\\w.-]*$",
      patternErrorMessage: "an owner and a repository, as in acme/app",
      description: "`owner/repository`.",
    },
    token: { ...SECRET_NAME, description: "A secret's name. No agent can be given it." },
    branch: {
      type: "string",
      pattern: "^\\w[\\w./-]*$",
      patternErrorMessage: "a branch's name",
      description: "Where work starts, and pull requests go. Default: the repository's own.",
    },
    write: { ...TEXTS, default: ["**"], description: "The paths that a patch may change." },
    deny: { ...TEXTS, description: "Paths that it may not, besides `protect`." },
    protect: { ...TEXTS, default: PROTECTED, description: "Denied too. `.git` always is." },
  },
} as const;

export type RepoFile = FromSchema<typeof REPO, { keepDefaultedPropertiesOptional: true }>;

export interface Repo extends RepoFile {
  url: string;
  policy: FilePolicy;
}

export function checkRepos(
  written: Record<string, RepoFile>,
  channels: object,
  place: Place,
): Record<string, Repo> {
  return mapValues(written, (repo, key) => {
    const at = place.at(key);
    if (own(channels as Record<string, unknown>, key))
      at.complain(`a channel is also named "${key}". Rename one`);
    if (repo.type === "gitea" && repo.url === undefined)
      at.complain(`repos.${key} lacks "url". Add the forge's address`);
    const denied = [
      parseGlob("**/.git"),
      ...checkGlobs(repo.protect ?? PROTECTED, at.at("protect")),
      ...checkGlobs(repo.deny, at.at("deny")),
    ];
    const write = checkGlobs(repo.write ?? REPO.properties.write.default, at.at("write"));
    const url = (repo.url ?? "https://github.com").replace(/\/+$/, "");
    return { ...repo, url, policy: new FilePolicy({ read: [], write }, denied, `repos.${key}`) };
  });
}
