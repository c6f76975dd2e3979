import { Fault } from "../core/errors.ts";
import { type Glob, parseGlob } from "./glob.ts";
import { cleanPath, flawIn, lineage } from "./path.ts";

export type Access = "read" | "write";

/** Which state files a job may touch. Deny beats allow, and what is not allowed is denied. */
export class FilePolicy {
  private readonly denied: { glob: Glob; folded: Glob }[];

  constructor(
    readonly allowed: Record<Access, Glob[]>,
    denied: Glob[],
    /** The key under which its patterns are written. */
    private readonly key = "files",
  ) {
    this.denied = denied.map((glob) => ({ glob, folded: foldGlob(glob) }));
  }

  /** The path's one spelling, or a Fault that says why it is off limits. */
  check(access: Access, path: string): string {
    const clean = cleanPath(path);
    const rule = this.denial(clean);
    if (rule !== undefined) {
      throw new Fault(
        `"${clean}" is denied by the rule "${rule}". Use another path, or drop the rule`,
      );
    }
    if (!this.allows(access, clean)) {
      throw new Fault(
        `the job may not ${access} "${clean}". If it should, add a pattern to ${this.key}.${access}`,
      );
    }
    return clean;
  }

  permits(access: Access, path: string): boolean {
    const clean = path.normalize("NFC");
    return !flawIn(path) && this.allows(access, clean) && this.denial(clean) === undefined;
  }

  private allows(access: Access, path: string): boolean {
    return this.allowed[access].some((glob) => glob.matches(path));
  }

  /** A rule that names a folder also covers all that is in it. */
  private denial(path: string): string | undefined {
    if (this.denied.length === 0) return undefined;
    const written = lineage(path);
    const alike = lineage(fold(path));
    // Folding alone could lose a match: `[!a-z]` takes "A" but not "a", and `?` "ß" but not "ss".
    const rule = this.denied.find(
      ({ glob, folded }) =>
        written.some((part) => glob.matches(part)) || alike.some((part) => folded.matches(part)),
    );
    return rule?.glob.source;
  }
}

function foldGlob(glob: Glob): Glob {
  try {
    return parseGlob(fold(glob.source));
  } catch {
    // Folding can break a sound pattern: it turns [Z-a] round, and makes syntax of a full-width ［.
    return glob;
  }
}

/** Names that a person, or a forgiving filesystem, would take for the same one fold together. */
function fold(text: string): string {
  if (/^[ -~]*$/.test(text)) return text.toLowerCase();
  return text
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .normalize("NFKC")
    .toLowerCase()
    .toUpperCase()
    .toLowerCase()
    .replaceAll("ς", "σ")
    .normalize("NFKC");
}
