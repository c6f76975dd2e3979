import { type Problem, UsageError } from "../core/errors.ts";
import { suggest } from "../core/text.ts";
import { Problems } from "../rig/problems.ts";
import type { Rig } from "../rig/rig.ts";
import { checkCycles, resolveAfter } from "./dependencies.ts";
import type { Job, JobSettings } from "./job.ts";
import { checkProgram } from "./program.ts";
import { type JobSource, readFamily } from "./settings.ts";

interface Family {
  sources: JobSource[];
  problems: Problems;
  /** Nothing is wrong outside its steps. */
  sound: boolean;
}

/** A rig's jobs. A file is read only when it is needed, so one broken job never stops another. */
export class Catalogue {
  private readonly families = new Map<string, Family>();

  constructor(
    readonly rig: Rig,
    private readonly nowMs: number,
  ) {}

  /** A job that is ready to run. Throws with all that is wrong in the files that it uses. */
  job(name: string): Job {
    const job = this.check(this.named(name));
    job.place.problems.throwIfAny();
    return job;
  }

  /** One job, all the variants of one file, or with no name every job. Throws if one is wrong. */
  select(name: string | undefined): JobSettings[] {
    const names = name === undefined ? this.familyNames() : [name];
    return names.flatMap((each) => {
      const members = this.members(each);
      return members?.length ? members.map((job) => this.named(job.name)) : this.named(each);
    });
  }

  /** Throws if there is no such job, or if its settings are wrong. */
  private named(name: string): JobSource {
    const familyName = familyOf(name);
    const { sources, problems, sound } = this.family(familyName);
    const source = sources.find((candidate) => candidate.name === name);
    if (!sound) {
      // All in one pass.
      for (const each of source ? [source] : sources) this.check(each);
      problems.throwIfAny();
    }
    if (source) return source;
    const variants = sources.map((other) => other.name).join(", ");
    const meant = name.replace(/^.*\/|\.ya?ml$/g, "");
    const hint = variants ? `Name one of: ${variants}` : suggest(meant, this.familyNames());
    throw new UsageError(`there is no job "${name}". ${hint}`);
  }

  /** Undefined if there is no such job, or if its settings cannot be trusted. */
  settings(name: string): JobSettings | undefined {
    const { sources, sound } = this.family(familyOf(name));
    return sound ? sources.find((source) => source.name === name) : undefined;
  }

  /** Every job that could be read, with its steps unchecked. */
  list(): JobSettings[] {
    return this.familyNames().flatMap((name) => this.family(name).sources);
  }

  /** What is wrong outside the steps of any job, which leaves that job's settings in doubt. */
  unsettled(): Problem[] {
    const families = this.familyNames().map((name) => this.family(name));
    return families.flatMap(({ sound, problems }) => (sound ? [] : problems.list()));
  }

  /** Checks everything. The jobs may be run only if `problems` stays empty. */
  all(problems: Problems): Job[] {
    const jobs = this.familyNames().flatMap((name) =>
      this.family(name).sources.map((source) => this.check(source)),
    );
    checkCycles(jobs);
    for (const family of this.families.values()) problems.addAll(family.problems);
    return jobs;
  }

  familyNames(): string[] {
    return this.rig.library.names("jobs");
  }

  /** The jobs of one file; undefined if there is no such file. */
  members(family: string): JobSettings[] | undefined {
    return this.rig.library.find("jobs", family) ? this.family(family).sources : undefined;
  }

  private check(source: JobSource): Job {
    return { ...checkProgram(this.rig, source, this.nowMs), after: resolveAfter(source, this) };
  }

  private family(name: string): Family {
    let family = this.families.get(name);
    if (!family) {
      const problems = new Problems();
      // The library would also find `jobs/a`, which is a path and no job's name.
      const exists = !name.startsWith("jobs/") && this.rig.library.find("jobs", name) !== undefined;
      const sources = exists ? readFamily(this.rig, name, problems) : [];
      this.families.set(
        name,
        (family = { sources, problems, sound: problems.list().length === 0 }),
      );
    }
    return family;
  }
}

export function familyOf(job: string): string {
  return job.split(".")[0] ?? job;
}
