import { checkNamed } from "../rig/named.ts";
import type { Repo } from "../rig/repos.ts";
import type { Checker } from "./kind.ts";

export const REPO_KEY = {
  type: "string",
  description: "A name under `repos` in rig.yaml.",
} as const;

export function checkRepo(name: string, { rig, needs, place }: Checker): Repo | undefined {
  const repo = checkNamed("repo", rig.repos, name, place.at("repo"));
  if (repo) needs.secrets.add(repo.token);
  return repo;
}
