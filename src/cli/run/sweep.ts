import { plural } from "../../core/text.ts";
import { expireApprovals } from "../../engine/approval.ts";
import { deliver } from "../../engine/delivery.ts";
import type { Parts } from "../../engine/parts.ts";
import { ageOut } from "../../history/keep.ts";
import { raiseAlerts } from "../../host/alerts.ts";
import { beat } from "../../host/heartbeat.ts";
import { jobIncidents, rootIncidents } from "../../host/incidents.ts";
import { writeReport } from "../../report/report.ts";
import { clearUp } from "../agents.ts";
import type { Result } from "../command.ts";
import { realParts } from "../parts.ts";
import { gatherStatus, type Gathered } from "../read/status.ts";
import type { Session } from "../session.ts";
import { lines } from "../text.ts";
import { catchUp } from "./catch-up.ts";

export default async function (session: Session): Promise<Result> {
  if (session.installed) {
    const { throughRelease } = await import("./through-release.ts");
    return throughRelease(session, session.installed, ["sweep"]);
  }
  const parts = realParts(session);
  const { rig, root, jobs } = parts;
  await clearUp(session);
  const expired = expireApprovals(parts).map(({ id }) => id);
  const { started, missed } = await catchUp(session, parts);

  // The alert comes second, so that it can tell of a message that has just been given up.
  let delivered = await deliver(parts, () => true);
  const status = await gatherStatus(session);
  const alerts = alert(parts, status);
  if (alerts.length > 0) delivered += await deliver(parts, ({ job }) => job === null);

  const report = writeReport({ rig, root, jobs: jobs.list(), attention: status.problems });
  if (rig.file.heartbeat) await beat(parts, rig.file.heartbeat);
  ageOut(rig, root);

  const news = [
    ...(missed > 0 ? [`recorded ${plural(missed, "missed slot")}`] : []),
    ...started.map((job) => `started ${job}`),
    ...expired.map((id) => `${id} was not approved in time`),
    ...alerts.map((line) => `alert: ${line}`),
    ...(delivered > 0 ? [`delivered ${plural(delivered, "message")}`] : []),
  ];
  return {
    json: { started, missed, expired, alerts, delivered, report },
    text: news.length > 0 ? lines(news) : "Nothing was due.",
  };
}

function alert({ rig, root, jobs }: Parts, status: Gathered): string[] {
  if (rig.file.alerts === undefined) return [];
  const all = jobs.list();
  return raiseAlerts(root, {
    to: rig.file.alerts,
    jobs: all.map(({ name }) => name),
    incidents: [...jobIncidents(root, all), ...rootIncidents(rig, root, status.hostProblems)],
  });
}
