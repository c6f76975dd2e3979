import { suggest } from "../core/text.ts";
import type { Dependency, JobSettings } from "./job.ts";

interface Directory {
  familyNames(): string[];
  members(family: string): JobSettings[] | undefined;
}

/** Gives each entry of `after` its job's full name: a bare name means the same variant. */
export function resolveAfter(job: JobSettings, directory: Directory): Dependency[] {
  return job.after.flatMap((dependency) => {
    const { job: written, place } = dependency;
    const members = directory.members(written.split(".")[0] ?? "");
    // A file that cannot be read has its own complaint, and blocks this job when it runs.
    if (members?.length === 0) return dependency;
    const names = members?.map(({ name }) => name);
    const found = names?.find((name) => name === written || name === `${written}.${job.variant}`);
    if (found === job.name)
      return place.complain("a job cannot come after itself. Drop this") ?? [];
    if (found !== undefined) return { ...dependency, job: found };
    const hint = names
      ? `Name one of: ${names.join(", ")}`
      : suggest(written, directory.familyNames());
    return place.complain(`there is no job "${written}" to come after. ${hint}`) ?? [];
  });
}

export function checkCycles(jobs: JobSettings[]): void {
  const byName = new Map(jobs.map((job) => [job.name, job]));
  const finished = new Set<string>();
  const trail: string[] = [];

  function visit({ name, after }: JobSettings): void {
    if (finished.has(name)) return;
    trail.push(name);
    for (const { job, place } of after) {
      const next = byName.get(job);
      if (trail.includes(job)) {
        const cycle = [...trail.slice(trail.indexOf(job)), job].join(" → ");
        place.complain(`"after" makes a cycle, ${cycle}, so none can start. Drop one link`);
      } else if (next) {
        visit(next);
      }
    }
    trail.pop();
    finished.add(name);
  }
  jobs.forEach(visit);
}
