import { prettyJson } from "../core/json.ts";
import { plural } from "../core/text.ts";
import { commit } from "../store/commit.ts";
import { readHead } from "../store/heads.ts";
import { letterChanges } from "../store/outbox.ts";
import type { Root } from "../store/root.ts";
import { type Incident, jobKey } from "./incidents.ts";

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
  jobs: string[];
  incidents: Incident[];
}

/** Queues one message with all that has begun or ended since the last, and gives its lines. */
export function raiseAlerts(root: Root, alerting: Alerting): string[] {
  const unchanged = ({ before, after }: ReturnType<typeof compare>): boolean =>
    JSON.stringify(before) === JSON.stringify(after);
  if (unchanged(compare(root, alerting))) return [];

  let news: string[] = [];
  commit(root, (ledger) => {
    const found = compare(root, alerting);
    news = found.news;
    if (unchanged(found)) return undefined;
    const { to } = alerting;
    const more =
      news.length > MOST_LINES ? [`and ${news.length - MOST_LINES} more (cronrig status)`] : [];
    const text = [`cronrig ${root.rig}:`, ...news.slice(0, MOST_LINES), ...more].join(
      news.length > 1 ? "\n- " : " ",
    );
    const letters = letterChanges(
      root,
      ledger,
      news.length > 0 ? [{ to, text, job: null, run: null }] : [],
    );
    return {
      cause: "alert",
      changes: [{ kind: "write", path: FILE, content: prettyJson(found.after) }, ...letters],
    };
  });
  return news;
}

function compare(
  root: Root,
  { jobs, incidents }: Alerting,
): { before: Told; after: Told; news: string[] } {
  const before = root.readJson<Told>(FILE) ?? { open: {}, missed: {} };
  const after: Told = { open: {}, missed: {} };
  const news = new Map<string, string>();
  for (const { key, text, recovery } of incidents) {
    if (!(key in before.open) && !(key in after.open)) news.set(key, text);
    after.open[key] = recovery ?? null;
  }

  for (const job of jobs) {
    const { missed = 0, last } = readHead(root, job);
    const key = jobKey(job);
    if (missed > 0) after.missed[job] = missed;
    // Blocked inside its window, a job has neither failed again nor recovered.
    if (key in before.open && last?.outcome === "blocked")
      after.open[key] ??= before.open[key] ?? null;
    // After an outage a job may have run again before any sweep saw that it had not.
    const lost = missed - (Object.hasOwn(before.missed, job) ? (before.missed[job] ?? 0) : 0);
    if (lost > 0 && !(key in before.open) && (last?.outcome === "missed" || !news.has(key))) {
      news.set(key, `${job} missed ${plural(lost, "slot")}.`);
    }
  }

  for (const [key, recovery] of Object.entries(before.open)) {
    if (recovery !== null && !(key in after.open)) news.set(key, recovery);
  }
  return { before, after, news: [...news.values()] };
}
