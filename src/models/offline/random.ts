import { sha256 } from "../../core/hash.ts";

export interface Random {
  /** A whole number, both ends included. */
  between(least: number, most: number): number;
  chance(probability: number): boolean;
  pick<T>(choices: readonly T[]): T | undefined;
}

/** The same seed gives the same draws on every machine. */
export function seeded(seed: string): Random {
  let digits = "";
  let round = 0;

  function fraction(): number {
    if (digits === "") digits = sha256(`${round++} ${seed}`);
    const drawn = Number.parseInt(digits.slice(0, 8), 16);
    digits = digits.slice(8);
    return drawn / 2 ** 32;
  }

  const between: Random["between"] = (least, most) =>
    least + Math.floor(fraction() * (most - least + 1));
  return {
    between,
    chance: (probability) => fraction() < probability,
    pick: (choices) => choices[between(0, choices.length - 1)],
  };
}
