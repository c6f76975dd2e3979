import { formatDuration, SECOND_MS } from "../core/duration.ts";
import { clip, oneLine } from "../core/text.ts";
import type { Progress } from "../engine/parts.ts";
import type { Output } from "./output.ts";
import { styled } from "./text.ts";

const LONGEST_DETAIL = 160;

/** A line for each step that ends, and on a terminal a live one for whatever is under way. */
export function showProgress(output: Output): (event: Progress) => void {
  return (event) => {
    const sinceMs = Date.now();
    const elapsedMs = (): number => Math.floor((Date.now() - sinceMs) / SECOND_MS) * SECOND_MS;
    switch (event.type) {
      case "attempt":
        if (event.number > 1) output.log(`attempt ${event.number} of ${event.run}`);
        return;
      case "step":
        return output.live(() => `${event.place} ${elapsedMs() / SECOND_MS}s`);
      case "stepped": {
        if (event.detail === "passed over") {
          return output.log(styled("dim", `- ${event.place.padEnd(12)} not run: "if" is false`));
        }
        const mark = event.ok ? styled("green", "✓") : styled("red", "✗");
        const detail = clip(oneLine(event.detail), LONGEST_DETAIL);
        return output.log([mark, ` ${event.place.padEnd(12)} `, styled("dim", detail)]);
      }
      case "wait": {
        const { reason, ms } = event;
        const plan = ms === undefined ? "waiting" : `retrying in ${formatDuration(ms)}`;
        output.log(styled("yellow", `${plan}: ${oneLine(reason)}`), "warning");
        return output.live(() =>
          ms === undefined ? plan : `retrying in ${formatDuration(Math.max(ms - elapsedMs(), 0))}`,
        );
      }
      case "notice":
        return output.log(styled("yellow", event.message), "warning");
    }
  };
}
