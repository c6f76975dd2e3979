import { own, prettyJson } from "../core/json.ts";
import { plural } from "../core/text.ts";
import { commit } from "../store/commit.ts";
import { letterChanges } from "../store/outbox.ts";
import type { Root } from "../store/root.ts";
import { type JobHealth, type Incident, isJobKey, jobKey } from "./incidents.ts";

const FILE = "alerts.json";
const MOST_LINES = 20;

/** What the operator has been told. It changes in the same commit as the telling. */
interface Told {
  /** Each open incident, with the words for its end. */
  open: Record<string, string | null>;
  /** How many missed slots of each job. */
  missed: Record<string, number>;
}

export interface Alerting {
  to: string;
  health: JobHealth[];
  /** Besides those in `health`. */
  incidents: Incident[];
  /** Not everything could be looked at, so an incident that was not seen may still be there. */
  partial: boolean;
}

/** Queues one message with all that has begun or ended since the last, and gives its lines. */
export function raiseAlerts(root: Root, alerting: Alerting): string[] {
  if (!compare(root, alerting).changed) return [];

  let news: string[] = [];
  commit(root, (ledger) => {
    const found = compare(root, alerting);
    news = found.news;
    if (!found.changed) return undefined;
    const message = { to: alerting.to, text: textOf(root.rig, news), job: null, run: null };
    const letters = letterChanges(root, ledger, news.length > 0 ? [message] : []);
    return {
      cause: "alert",
      changes: [{ kind: "write", path: FILE, content: prettyJson(found.told) }, ...letters],
    };
  });
  return news;
}

function compare(
  root: Root,
  { health, incidents, partial }: Alerting,
): { told: Told; changed: boolean; news: string[] } {
  const before = root.readJson<Told>(FILE) ?? { open: {}, missed: {} };
  const open = new Map(Object.entries(before.open));
  const missed = { ...before.missed };
  const news = new Map<string, string>();

  const current = [...health.flatMap(({ incident }) => incident ?? []), ...incidents];
  for (const { key, text, recovery } of current) {
    if (!open.has(key)) news.set(key, text);
    open.set(key, recovery ?? null);
  }

  // After an outage a job may have run again before any sweep saw that it had not.
  for (const { job, missed: total, outcome } of health) {
    const key = jobKey(job);
    const lost = total - (own(before.missed, job) ?? 0);
    if (lost !== 0) missed[job] = total;
    if (lost > 0 && !(key in before.open) && (outcome === "missed" || !news.has(key))) {
      news.set(key, `${job} missed ${plural(lost, "slot")}.`);
    }
  }

  const seen = new Set(current.map(({ key }) => key));
  const well = new Map(health.map(({ job, isWell }) => [jobKey(job), isWell]));
  for (const [key, recovery] of Object.entries(before.open)) {
    const ended = well.get(key) ?? !partial;
    if (seen.has(key) || !ended) continue;
    open.delete(key);
    // A job that has gone, or can no longer be read, has not recovered.
    if (recovery !== null && (well.has(key) || !isJobKey(key))) news.set(key, recovery);
  }
  const told: Told = { open: Object.fromEntries(open), missed };
  const changed = JSON.stringify(told) !== JSON.stringify(before);
  return { told, changed, news: [...news.values()] };
}

function textOf(rig: string, news: string[]): string {
  const rows = [`cronrig ${rig}:`, ...news.slice(0, MOST_LINES)];
  if (news.length > MOST_LINES) rows.push(`and ${news.length - MOST_LINES} more (cronrig status)`);
  return rows.join(news.length > 1 ? "\n- " : " ");
}
