import { plural } from "../../core/text.ts";
import { expireApprovals } from "../../engine/approval.ts";
import { deliver } from "../../engine/delivery.ts";
import type { Parts } from "../../engine/parts.ts";
import { ageOut } from "../../history/keep.ts";
import { raiseAlerts } from "../../host/alerts.ts";
import { beat } from "../../host/heartbeat.ts";
import { type JobHealth, healthOfJob, invalidJobs, rootIncidents } from "../../host/incidents.ts";
import { writeReport } from "../../report/report.ts";
import { Problems } from "../../rig/problems.ts";
import { clearUp } from "../agents.ts";
import type { Result } from "../command.ts";
import { EXIT } from "../exit.ts";
import { realParts } from "../parts.ts";
import { gatherStatus } from "../read/status.ts";
import type { Session } from "../session.ts";
import { lines, styled } from "../text.ts";
import { catchUp } from "./catch-up.ts";
import { Troubles } from "./troubles.ts";

export default async function (session: Session): Promise<Result> {
  if (session.installed) {
    const { throughRelease } = await import("./through-release.ts");
    return throughRelease(session, session.installed, ["sweep"]);
  }
  const parts = realParts(session);
  const { rig, root, jobs } = parts;
  const troubles = new Troubles(parts.secrets);
  const send = async (wanted: Parameters<typeof deliver>[1]): Promise<number> =>
    (await troubles.contain("send messages", () => deliver(parts, wanted))) ?? 0;

  await troubles.contain("clear up after agents", () => clearUp(session));
  const lapsed = await troubles.contain("expire approvals", () => expireApprovals(parts));
  const expired = (lapsed ?? []).map(({ id }) => id);
  const { started, missed } = await catchUp(session, parts, troubles);

  // The alert comes second, so that it can tell of a message that has just been given up.
  let delivered = await send(() => true);
  const status = await troubles.contain("read the status", () => gatherStatus(session));
  const alerts = await alert(session, parts, status?.hostProblems ?? [], troubles);
  if (alerts.length > 0) delivered += await send(({ job }) => job === null);

  const attention = status?.problems ?? troubles.list().map(({ text }) => text);
  const report = await troubles.contain("write the report", () =>
    writeReport({ rig, root, jobs: jobs.list(), attention }),
  );
  // The alert may be what failed, so a troubled sweep leaves the outside monitor to notice.
  if (rig.file.heartbeat && troubles.list().length === 0) await beat(parts, rig.file.heartbeat);
  await troubles.contain("apply keep", () => ageOut(rig, root));

  const problems = troubles.list().map(({ text }) => text);
  const news = [
    ...(missed > 0 ? [`recorded ${plural(missed, "missed slot")}`] : []),
    ...started.map((job) => `started ${job}`),
    ...expired.map((id) => `${id} was not approved in time`),
    ...alerts.map((line) => `alert: ${line}`),
    ...(delivered > 0 ? [`delivered ${plural(delivered, "message")}`] : []),
    ...problems.map((problem) => styled("red", problem)),
  ];
  return {
    json: { started, missed, expired, alerts, delivered, report: report ?? null, problems },
    text: news.length > 0 ? lines(news) : "Nothing was due.",
    exit: problems.length > 0 ? EXIT.failed : EXIT.ok,
  };
}

async function alert(
  session: Session,
  parts: Parts,
  hostProblems: string[],
  troubles: Troubles,
): Promise<string[]> {
  const { rig, root, jobs } = parts;
  const to = rig.file.alerts;
  if (to === undefined) return [];

  const health: JobHealth[] = [];
  for (const job of jobs.list()) {
    const found = await troubles.contain(`look after ${job.name}`, () => healthOfJob(root, job));
    if (found) health.push(found);
  }
  const general = await troubles.contain("look for incidents", () =>
    rootIncidents(rig, root, hostProblems),
  );
  const own = troubles.list();
  const invalid = new Problems();
  // A release was checked when it was made.
  if (!session.running) jobs.all(invalid);
  const incidents = [
    ...invalidJobs([...jobs.unsettled(), ...invalid.list()]),
    ...(general ?? []),
    ...own,
  ];
  const news = await troubles.contain("raise alerts", () =>
    raiseAlerts(root, { to, health, incidents, partial: own.length > 0 }),
  );
  return news ?? [];
}
