import { Fault, type Problem } from "../core/errors.ts";
import { sha256 } from "../core/hash.ts";
import type { Folder } from "../store/folder.ts";
import { type LedgerRecord, newestNumber, recordPath } from "../store/ledger.ts";
import type { Root } from "../store/root.ts";

/** How far past a missing record to look for more. The ledger's hint is never as far behind. */
const GAP_RECORDS = 64;

export function damageAt(file: string, what: string, line = 1): Problem {
  const otherwise = isExpendable(file) ? `, or else run: cronrig write-off ${file}` : "";
  return { file, line, message: `${what}. Put back a copy from a backup${otherwise}` };
}

/** Jobs go on without it: it is only their past. */
export function isExpendable(file: string): boolean {
  return /^(runs|versions)\//.test(file);
}

/** Reads the ledger from its start, in as many goes as wanted, and checks each link. */
export class Chain {
  readonly problems: Problem[] = [];
  private number = 0;
  /** The hash of the record just read; undefined if that could not be read. */
  private previous: string | null | undefined = null;

  constructor(private readonly root: Folder) {}

  *upTo(last: number): Generator<LedgerRecord, void> {
    while (this.number < last) {
      const path = recordPath(++this.number);
      const bytes = this.root.read(path);
      const record = bytes && parseRecord(bytes, this.number);
      if (!record) {
        this.problems.push(damageAt(path, bytes ? "is not a ledger record" : "is missing"));
      } else if (this.previous !== undefined && record.previous !== this.previous) {
        const suspect = recordPath(Math.max(this.number - 1, 1));
        this.problems.push(damageAt(suspect, `does not match the hash that ${path} has for it`));
      }
      this.previous = record && sha256(bytes);
      if (record) yield record;
    }
  }
}

/** For work that must not go on from a damaged ledger. */
export function* soundRecords(chain: Chain, last: number): Generator<LedgerRecord, void> {
  yield* chain.upTo(last);
  const [problem] = chain.problems;
  if (problem) throw new Fault(`${problem.file} ${problem.message}`);
}

/** The highest record's number, even if some below it are missing. */
export function lastNumber(root: Root): number {
  let last = 0;
  try {
    last = newestNumber(root);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
  }
  for (let number = last + 1; number <= last + GAP_RECORDS; number++) {
    if (root.has(recordPath(number))) last = number;
  }
  return last;
}

function parseRecord(bytes: Buffer, number: number): LedgerRecord | undefined {
  try {
    const record = JSON.parse(bytes.toString()) as LedgerRecord;
    const sound = record.changes.every(({ path }) => typeof path === "string");
    return sound && record.number === number ? record : undefined;
  } catch {
    return undefined;
  }
}
