import type { Change } from "../store/stage.ts";

/** What a run means to do to one state file. */
export type Edit = { kind: "write" | "append"; text: string; ownLine: boolean };

/** All that an attempt has staged. Nothing of it exists outside this process until the commit. */
export class Draft {
  private readonly edits = new Map<string, Edit>();

  edit(path: string, edit: Edit): void {
    const earlier = this.edits.get(path);
    if (!earlier || edit.kind === "write") this.edits.set(path, edit);
    else this.edits.set(path, { ...earlier, text: applyEdit(earlier.text, edit) });
  }

  editOf(path: string): Edit | undefined {
    return this.edits.get(path);
  }

  paths(): string[] {
    return [...this.edits.keys()];
  }

  changes(): Change[] {
    return [...this.edits].map(([path, { kind, text, ownLine }]) => ({
      kind,
      path: `state/${path}`,
      content: text,
      ownLine,
    }));
  }
}

export function applyEdit(before: string, { kind, text, ownLine }: Edit): string {
  if (kind === "write") return text;
  const open = ownLine && before !== "" && !before.endsWith("\n");
  return `${before}${open ? "\n" : ""}${text}`;
}
