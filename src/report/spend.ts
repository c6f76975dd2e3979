import { addUsage, NO_USAGE, type Usage } from "../core/run.ts";
import { formatCost, grouped } from "../core/text.ts";
import type { Budget } from "../rig/rig.ts";
import { type Amount, monthTotal, SpendLog } from "../store/spend.ts";
import { MAX_JOBS } from "./calendar.ts";
import { code, leftOut, section, table } from "./markdown.ts";
import type { JobSurvey, Reader } from "./survey.ts";

const MAX_DAYS = 14;
const MAX_MONTHS = 13;
const BAR_COLUMNS = 10;

/** Days and months come from the budget's own log, so they agree with what it allows. */
export function spendSection(
  reader: Reader,
  jobs: JobSurvey[],
  dates: string[],
  budget: Budget,
): string[] {
  const allMonths = [...new Set(dates.map((date) => date.slice(0, 7)))];
  const logs = allMonths.slice(-MAX_MONTHS).flatMap((month) => {
    const spend = reader.attempt((root) => new SpendLog(root, month).read());
    return spend ? [{ month, spend }] : [];
  });
  const months = logs.map(({ month, spend }) => ({ name: month, ...monthTotal(spend) }));
  const days = logs
    .flatMap(({ spend }) => Object.entries(spend.days))
    .map(([name, amount]) => ({ name, ...amount }))
    .filter(({ name }) => dates.includes(name))
    .sort((a, b) => Date.parse(a.name) - Date.parse(b.name));
  const daily = { tokens: budget.tokens_per_day, cost: budget.cost_per_day };

  return section("## Spend", [
    ...jobTable(jobs),
    ...periodTable("day", days.slice(-MAX_DAYS), daily),
    ...leftOut(days.length - MAX_DAYS, "earlier day"),
    ...periodTable("month", months, { cost: budget.cost_per_month }),
    ...(days.length > 0 ? leftOut(allMonths.length - MAX_MONTHS, "earlier month") : []),
  ]);
}

function jobTable(jobs: JobSurvey[]): string[] {
  const spenders = jobs
    .filter(({ usage }) => usage.input + usage.output > 0)
    .sort((a, b) => b.usage.cost - a.usage.cost || b.usage.input - a.usage.input);
  if (spenders.length === 0) return [];
  const row = (name: string, { input, output, cost }: Usage): string[] => [
    name,
    grouped(input),
    grouped(output),
    formatCost(cost),
  ];
  const total = spenders.reduce((sum, { usage }) => addUsage(sum, usage), NO_USAGE);
  const rows = spenders.slice(0, MAX_JOBS).map(({ name, usage }) => row(code(name), usage));
  return [
    table(["job", "tokens in", "tokens out", "cost"], [...rows, row("all jobs", total)]),
    ...leftOut(spenders.length - rows.length, "cheaper job"),
  ];
}

function periodTable(
  period: string,
  all: (Amount & { name: string })[],
  limit: Partial<Amount>,
): string[] {
  const amounts = all.filter(({ tokens, cost }) => tokens > 0 || cost > 0);
  if (amounts.length === 0) return [];
  const limits = [
    ...(limit.tokens === undefined ? [] : [`${grouped(limit.tokens)} tokens`]),
    ...(limit.cost === undefined ? [] : [`a cost of ${formatCost(limit.cost)}`]),
  ];
  const head = [period, "tokens", "cost"];
  const rows = amounts.map((amount) => [
    amount.name,
    grouped(amount.tokens),
    formatCost(amount.cost),
    bar(Math.max(share(amount.tokens, limit.tokens), share(amount.cost, limit.cost))),
  ]);
  if (limits.length === 0) return [table(head, rows)];
  return [
    `The budget for a ${period} is ${limits.join(" or ")}.`,
    table([...head, "budget used"], rows),
  ];
}

function share(used: number, limit = Infinity): number {
  return used > 0 ? used / Math.max(limit, Number.EPSILON) : 0;
}

function bar(fraction: number): string {
  const filled = Math.min(Math.round(fraction * BAR_COLUMNS), BAR_COLUMNS);
  let percent = `${Math.round(fraction * 100)}%`;
  if (fraction > 0 && fraction < 0.01) percent = "<1%";
  if (fraction >= 10) percent = "over";
  return `${percent} ${"█".repeat(filled).padEnd(BAR_COLUMNS, "░")}`;
}
