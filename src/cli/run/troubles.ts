import { Interrupted } from "../../core/errors.ts";
import type { Secrets } from "../../core/secrets.ts";
import type { Incident } from "../../host/incidents.ts";
import { explain } from "../exit.ts";
import { render } from "../text.ts";

/** What has gone wrong in a sweep. One damaged file must not keep it from its other chores. */
export class Troubles {
  /** Several chores can meet the same trouble. It is named for the first. */
  private readonly chores = new Map<string, string>();

  constructor(private readonly secrets: Secrets) {}

  /** Undefined if the work fails. */
  async contain<Result>(
    chore: string,
    work: () => Result | Promise<Result>,
  ): Promise<Result | undefined> {
    try {
      return await work();
    } catch (error) {
      if (error instanceof Interrupted) throw error;
      const words = render(explain(error).text, false).replace(/^cronrig: /, "");
      const problem = this.secrets.maskError(words);
      if (!this.chores.has(problem)) this.chores.set(problem, chore);
      return undefined;
    }
  }

  list(): Incident[] {
    return [...this.chores].map(([problem, chore]) => ({
      key: `sweep ${chore}`,
      text: `The sweep could not ${chore}: ${problem}`,
      recovery: `The sweep can ${chore} again.`,
    }));
  }
}
