/** The date in a path such as `app-2027-03-01.log`. All days of such a log share one cursor. */
export function dayOf(path: string): string | undefined {
  return /\d{4}-\d\d-\d\d/.exec(path)?.[0];
}
