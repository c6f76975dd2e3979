import { Fault } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { byText, formatBytes } from "../core/text.ts";
import type { FilePolicy } from "../policy/files.ts";
import { readableGlob } from "../policy/reach.ts";
import { Problems } from "../rig/problems.ts";
import type { Rig } from "../rig/rig.ts";
import { StateRules } from "../rig/state-rules.ts";
import type { Files, StateFile } from "../steps/context.ts";
import { applyEdit, type Draft, type Edit } from "./draft.ts";
import type { View } from "./view.ts";

const MEND = "It was left as it is. Mend it, or put back an earlier version with: cronrig revert";

/** The state files as a job's steps see them: the committed ones, under the draft, by the policy. */
export class Workspace implements Files {
  constructor(
    private readonly rig: Rig,
    private readonly policy: FilePolicy,
    private readonly view: View,
    private readonly draft: Draft,
  ) {}

  read(path: string): StateFile | undefined {
    return this.load(this.policy.check("read", path));
  }

  glob(pattern: string, last = Infinity): StateFile[] {
    const glob = readableGlob(this.policy, pattern);
    const staged = this.draft.paths().filter((path) => glob.matches(path));
    const paths = this.view.list(glob, (found) => {
      const sorted = [...new Set([...found, ...staged])].sort(byText);
      return lastWhere(sorted, last, (path) => this.policy.permits("read", path));
    });
    let bytes = 0;
    return paths.flatMap((path) => {
      const file = this.load(path);
      checkSize((bytes += file?.text.length ?? 0), `what "${pattern}" matches`, 'Set "last"');
      return file ?? [];
    });
  }

  exists(path: string): boolean {
    const clean = this.policy.check("write", path);
    return (this.draft.editOf(clean) ?? this.view.read(clean)) !== undefined;
  }

  write(path: string, text: string): void {
    this.stage(path, { kind: "write", text, ownLine: false });
  }

  append(path: string, text: string, ownLine: boolean): void {
    this.stage(path, { kind: "append", text, ownLine });
  }

  private load(path: string): StateFile | undefined {
    const edit = this.draft.editOf(path);
    const bytes = edit?.kind === "write" ? undefined : this.view.read(path);
    const rules = this.rules(path);
    const committed = bytes && rules.parse(bytes, `state/${path}`, `${MEND} ${path}`);
    if (!edit) return committed && { path, ...committed };
    return { path, ...rules.parse(applyEdit(committed?.text ?? "", edit), `state/${path}`, MEND) };
  }

  private stage(written: string, edit: Edit): void {
    const path = this.policy.check("write", written);
    const rules = this.rules(path);
    if (edit.kind === "append" && rules.notation === "json") {
      throw new Fault(`appending would break the JSON of ${path}. Use "write", or a .jsonl file`);
    }
    checkSize(Buffer.byteLength(edit.text), `the new ${path}`, "Write less");
    rules.parse(edit.text, `the new ${path}`, "Nothing was committed");
    this.view.probe(path);
    this.draft.edit(path, { ...edit, ownLine: edit.ownLine || rules.notation === "lines" });
  }

  private rules(path: string): StateRules {
    const problems = new Problems();
    const rules = new StateRules(this.rig, path, problems);
    const [problem] = problems.list();
    if (!problem) return rules;
    throw new Fault(
      `${path} cannot be checked. ${problem.file}:${problem.line}: ${problem.message}`,
    );
  }
}

function lastWhere(paths: string[], count: number, wanted: (path: string) => boolean): string[] {
  const chosen: string[] = [];
  for (const path of paths.toReversed()) {
    if (chosen.length === count) break;
    if (wanted(path)) chosen.push(path);
  }
  return chosen.reverse();
}

function checkSize(bytes: number, subject: string, advice: string): void {
  if (bytes <= LIMITS.stateBytes) return;
  throw new Fault(`${subject} is over ${formatBytes(LIMITS.stateBytes)}. ${advice}`);
}
