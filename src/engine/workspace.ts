import { describeProblem, Fault } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { byText, formatBytes } from "../core/text.ts";
import type { FilePolicy } from "../policy/files.ts";
import type { Glob } from "../policy/glob.ts";
import { readableGlob } from "../policy/reach.ts";
import { Problems } from "../rig/problems.ts";
import type { Rig } from "../rig/rig.ts";
import { StateRules } from "../rig/state-rules.ts";
import type { Files, StateFile } from "../steps/context.ts";
import { applyEdit, type Draft, type Edit, writing } from "./draft.ts";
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
    const paths = this.matches(readableGlob(this.policy, pattern), last);
    let bytes = 0;
    return paths.flatMap((path) => {
      const file = this.load(path);
      checkSize((bytes += file?.text.length ?? 0), `what "${pattern}" matches`, 'Set "last"');
      return file ?? [];
    });
  }

  exists(path: string): boolean {
    const clean = this.policy.check("write", path);
    return this.content(clean) !== undefined;
  }

  readable(): { path: string; bytes: Buffer }[] {
    const paths = new Set(this.policy.allowed.read.flatMap((glob) => this.matches(glob, Infinity)));
    let size = 0;
    return [...paths].sort(byText).flatMap((path) => {
      const bytes = this.content(path);
      checkSize((size += bytes?.length ?? 0), "what the job may read", "Narrow files.read");
      return bytes ? [{ path, bytes }] : [];
    });
  }

  put(path: string, bytes: Buffer | null): void {
    this.stage(path, bytes ? writing(bytes) : { kind: "delete", text: "", ownLine: false });
  }

  write(path: string, text: string): void {
    this.stage(path, { kind: "write", text, ownLine: false });
  }

  append(path: string, text: string, ownLine: boolean): void {
    this.stage(path, { kind: "append", text, ownLine });
  }

  private matches(glob: Glob, last: number): string[] {
    const staged = this.draft.paths().filter((path) => glob.matches(path));
    // The choice is made again at the commit, so it must not follow the draft's later edits.
    const deleted = new Set(staged.filter((path) => this.draft.editOf(path)?.kind === "delete"));
    const wanted = (path: string): boolean =>
      glob.matches(path.normalize("NFC")) &&
      !deleted.has(path) &&
      this.policy.permits("read", path);
    return this.view.list(glob, (found) => lastWhere(found.concat(staged).sort(), last, wanted));
  }

  private content(path: string): Buffer | undefined {
    const edit = this.draft.editOf(path);
    if (!edit) return this.view.read(path);
    if (edit.kind === "delete") return undefined;
    if (edit.kind === "write") return edit.bytes ?? Buffer.from(edit.text);
    const before = this.view.read(path) ?? Buffer.alloc(0);
    const end = before.toString("latin1", before.length - 1);
    return Buffer.concat([before, Buffer.from(applyEdit(end, edit).slice(end.length))]);
  }

  private load(path: string): StateFile | undefined {
    const bytes = this.content(path);
    return bytes && { path, ...this.rules(path).parse(bytes, `state/${path}`, `${MEND} ${path}`) };
  }

  private stage(written: string, edit: Edit): void {
    const path = this.policy.check("write", written);
    const rules = this.rules(path);
    if (edit.kind === "append" && rules.notation === "json") {
      throw new Fault(`appending would break the JSON of ${path}. Use "write", or a .jsonl file`);
    }
    checkSize(Buffer.byteLength(edit.text), `the new ${path}`, "Write less");
    if (edit.kind !== "delete" && rules.notation !== "text") {
      rules.parse(edit.bytes ?? Buffer.from(edit.text), `the new ${path}`, "Nothing was committed");
    }
    this.view.probe(path);
    this.draft.edit(path, { ...edit, ownLine: edit.ownLine || rules.notation === "lines" });
  }

  private rules(path: string): StateRules {
    const problems = new Problems();
    const rules = new StateRules(this.rig, path, problems);
    const [problem] = problems.list();
    if (!problem) return rules;
    throw new Fault(`${path} cannot be checked. ${describeProblem(problem)}`);
  }
}

/** From the end of a sorted list, without repeats. A folder of years costs only its listing. */
function lastWhere(paths: string[], count: number, wanted: (path: string) => boolean): string[] {
  const chosen: string[] = [];
  for (let path = paths.pop(); path !== undefined && chosen.length < count; path = paths.pop()) {
    if (path !== chosen.at(-1) && wanted(path)) chosen.push(path);
  }
  return chosen.reverse();
}

function checkSize(bytes: number, subject: string, advice: string): void {
  if (bytes <= LIMITS.stateBytes) return;
  throw new Fault(`${subject} is over ${formatBytes(LIMITS.stateBytes)}. ${advice}`);
}
