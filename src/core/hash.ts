import { createHash, randomBytes } from "node:crypto";

export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

export function randomHex(length: number): string {
  return randomBytes(length / 2).toString("hex");
}
