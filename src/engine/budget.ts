import type { Clock } from "../core/clock.ts";
import { Fault } from "../core/errors.ts";
import { formatCost, grouped } from "../core/text.ts";
import type { Rig } from "../rig/rig.ts";
import { slotAt } from "../schedule/slot.ts";
import type { Root } from "../store/root.ts";
import { type Amount, type MonthSpend, monthTotal, SpendLog } from "../store/spend.ts";

const POLL_MS = 200;

/** Replaces a reservation with what was really used. */
export type Settle = (used: Amount) => void;

export interface Reservation {
  worst: Amount;
  /** When the call will be over, at the latest. */
  forMs: number;
  signal: AbortSignal;
  onWait: (reason: string) => void;
}

/** Holds all processes that share a root to the rig's limits. */
export class Budget {
  private readonly logs = new Map<string, SpendLog>();
  private readonly name: string;
  private count = 0;

  constructor(
    private readonly rig: Rig,
    private readonly root: Root,
    private readonly clock: Clock = root.clock,
  ) {
    this.name = root.uniqueName();
  }

  /** Waits only while other calls' reservations are what stands in the way. */
  async reserve({ worst, forMs, signal, onWait }: Reservation): Promise<Settle> {
    for (let round = 0; ; round++) {
      const { date } = slotAt(this.rig.timezone, this.clock.now());
      const log = this.log(date);
      if (round === 0 || !this.excess(log.read(), date, worst)) {
        const id = `${this.name}-${(this.count += 1)}`;
        log.append({ id, date, ...worst, until: this.clock.now() + forMs });
        const settle: Settle = (used) => log.append({ id, date, ...less(used, worst) });
        if (!this.excess(log.read(id), date, NOTHING)) return settle;
        settle(NOTHING);
      }
      const spend = log.read();
      const excess = this.excess(withoutInFlight(spend, this.clock.now()), date, worst);
      if (excess) throw new Fault(excess, { general: true });
      if (round === 0) onWait("other calls have reserved the rest of the budget");
      await this.clock.sleep(POLL_MS * (0.5 + Math.random()), signal);
    }
  }

  /** Makes what this process has spent durable. */
  close(): void {
    for (const log of this.logs.values()) log.close(this.clock.now());
  }

  private log(date: string): SpendLog {
    const month = date.slice(0, 7);
    let log = this.logs.get(month);
    if (!log) this.logs.set(month, (log = new SpendLog(this.root, month)));
    return log;
  }

  private excess(spend: MonthSpend, date: string, more: Amount): string | undefined {
    const day = spend.days[date] ?? NOTHING;
    const uses = [
      ["tokens_per_day", day.tokens, more.tokens, grouped],
      ["cost_per_day", day.cost, more.cost, formatCost],
      ["cost_per_month", monthTotal(spend).cost, more.cost, formatCost],
    ] as const;
    for (const [key, used, wanted, format] of uses) {
      const limit = this.rig.budget[key] ?? Infinity;
      if (used + wanted <= limit + 1e-9) continue;
      return (
        `budget.${key} is ${format(limit)}, of which ${format(used)} is spent, and this call ` +
        `could take ${format(wanted)}. Raise the budget, or lower max_tokens`
      );
    }
    return undefined;
  }
}

export const NOTHING: Amount = { tokens: 0, cost: 0 };

function less(a: Amount, b: Amount): Amount {
  return { tokens: a.tokens - b.tokens, cost: a.cost - b.cost };
}

/** A reservation that has outlived its call belonged to a process that died, and stays spent. */
function withoutInFlight(spend: MonthSpend, nowMs: number): MonthSpend {
  const days = { ...spend.days };
  for (const line of Object.values(spend.inFlight)) {
    if ((line.until ?? 0) > nowMs) days[line.date] = less(days[line.date] ?? NOTHING, line);
  }
  return { ...spend, days };
}
