import { Fault } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { Problems } from "../rig/problems.ts";
import type { Rig } from "../rig/rig.ts";
import { StateRules } from "../rig/state-rules.ts";
import { commit } from "../store/commit.ts";
import type { Root } from "../store/root.ts";
import type { Change } from "../store/stage.ts";
import { contentOf, type History, isKept, type Version, versionNumbered } from "./versions.ts";

/** Commits an earlier version again, and gives it. What it replaces becomes a version too. */
export function revert(rig: Rig, root: Root, history: History, to?: number): Version {
  const { path, versions } = history;
  const problems = new Problems();
  const rules = new StateRules(rig, path, problems);
  problems.throwIfAny();

  const version = to === undefined ? previous(root, history, rules) : versionNumbered(history, to);
  const content = contentOf(root, history, version);
  const advice = `Nothing was changed. Choose another with --to, from: cronrig show ${path}`;
  if (content) rules.parse(content, `version ${version.version} of ${path}`, advice);

  const file = `state/${path}`;
  const present = versions.at(-1)?.hash ?? null;
  const change: Change = content
    ? { kind: "write", path: file, content }
    : { kind: "delete", path: file };
  commit(root, () => {
    if (root.hash(file) !== present) {
      throw new Fault(`${path} has just changed. Look again with: cronrig show ${path}`);
    }
    return version.hash === present ? undefined : { cause: "revert", changes: [change] };
  });
  return version;
}

/** Damage can be older than the last version, since an append does not read what it extends. */
function previous(root: Root, history: History, rules: StateRules): Version {
  const { path, versions } = history;
  const present = versions.at(-1);
  const earlier = versions.filter(({ hash }) => hash !== null && hash !== present?.hash);
  const last = earlier.at(-1);
  if (!present || !last) throw new Fault(`${path} has no earlier version. Edit it by hand`);

  const isSound = (version: Version): boolean => {
    const content = isKept(root, history, version) && contentOf(root, history, version);
    return content === null || (content !== false && accepts(rules, content));
  };
  const tooLarge = (root.stat(`state/${path}`)?.size ?? 0) > LIMITS.stateBytes;
  return tooLarge || isSound(present) ? last : (earlier.findLast(isSound) ?? last);
}

function accepts(rules: StateRules, content: Buffer): boolean {
  try {
    rules.parse(content, "", "");
    return true;
  } catch (error) {
    if (error instanceof Fault) return false;
    throw error;
  }
}
