import { own } from "../core/json.ts";
import { suggest } from "../core/text.ts";
import type { Repo } from "../rig/repos.ts";
import type { Checker } from "./kind.ts";

export const REPO_KEY = {
  type: "string",
  description: "A name under `repos` in rig.yaml.",
} as const;

export function checkRepo(name: string, { rig, needs, place }: Checker): Repo | undefined {
  const repo = own(rig.repos, name);
  if (repo) needs.secrets.add(repo.token);
  const hint = suggest(name, Object.keys(rig.repos));
  return repo ?? place.at("repo").complain(`rig.yaml has no repo "${name}". Add it. ${hint}`);
}
