import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    globalSetup: "test/support/build.ts",
    projects: [
      {
        // Needs only Node.
        test: {
          name: "quick",
          include: ["test/**/*.test.ts"],
          exclude: ["test/real/**"],
          // Much of their time is spent waiting, for locks to go stale and for retries.
          maxWorkers: availableParallelism() + 1,
          sequence: { groupOrder: 0 },
          testTimeout: 60_000,
        },
      },
      {
        // Starts real servers and hosts, which .ci/run installs.
        test: {
          name: "real",
          include: ["test/real/**/*.test.ts"],
          testTimeout: 300_000,
          hookTimeout: 900_000,
          fileParallelism: false,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
