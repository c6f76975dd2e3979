import { Docker } from "../../host/docker.ts";
import { type Finding, finding, readiness } from "../../host/doctor.ts";
import { ensureImage } from "../../host/image.ts";
import { reach } from "../../host/reach.ts";
import { addressOf } from "../../models/address.ts";
import { gitCommitOf } from "../../rig/git-commit.ts";
import { spaceAt } from "../../store/space.ts";
import { type Inspection, inspectSources } from "../../units/inspect.ts";
import { readRendered } from "../../units/rendered.ts";
import type { Result } from "../command.ts";
import { EXIT } from "../exit.ts";
import type { Session } from "../session.ts";
import { lines, styled } from "../text.ts";
import { baseOf, siteOf } from "./site.ts";

export default async function (session: Session): Promise<Result> {
  const { rigDir, profile, clock } = session;
  const inspection = inspectSources(rigDir, profile ?? readRendered(rigDir).profile, clock.now());
  inspection.problems.throwIfAny();
  const { low, detail } = spaceAt(session.root.dir);
  const ready = await readiness(siteOf(session).machine, inspection.rig, inspection.jobs);
  const dockerWorks = ready.every(({ check, ok }) => ok || check !== "docker");
  const checks = [
    ...ready,
    finding("disk", !low, detail, detail, "Free some space, or set keep in rig.yaml"),
    ...(dockerWorks ? await modelChecks(session, inspection) : []),
  ];

  const ok = checks.every((check) => check.ok);
  const rows = checks.map((check) =>
    check.ok
      ? [styled("green", "✓ "), check.detail]
      : [styled("red", "✗ "), `${check.detail}\n    ${check.fix}`],
  );
  const problems = checks.flatMap((check) => (check.ok ? [] : `${check.detail}. ${check.fix}`));
  return { json: { ok, checks, problems }, text: lines(rows), exit: ok ? EXIT.ok : EXIT.failed };
}

async function modelChecks(session: Session, { rig, jobs }: Inspection): Promise<Finding[]> {
  const used = new Set(jobs.flatMap(({ needs }) => needs.calls.map(({ model }) => model)));
  const targets = Object.entries(rig.models).flatMap(([name, settings]) => {
    const { api } = settings;
    return used.has(name) && api !== "offline" ? [{ name, url: addressOf(api, settings) }] : [];
  });
  if (targets.length === 0) return [];
  const { machine, say } = siteOf(session);
  let image = session.release?.image ?? undefined;
  if (rig.runtime === "host") {
    image = undefined;
  } else if (!image || !(await new Docker(machine).hasImage(image))) {
    const order = { rig: rig.name, base: baseOf(session, undefined), commit: gitCommitOf(rig.dir) };
    ({ image } = await ensureImage(machine, order, say));
  }
  return Promise.all(targets.map(({ name, url }) => reach(machine, name, url, image)));
}
