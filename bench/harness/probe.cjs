// Preloaded into every timed process: reports its CPU time and peak memory on descriptor 3.
/* global process */
const { readFileSync, writeSync } = process.getBuiltinModule("node:fs");

process.on("exit", () => {
  const { user, system } = process.cpuUsage();
  // getrusage's peak would include the benchmark's own, inherited at the fork.
  const peakKiB = Number(/VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]);
  writeSync(3, JSON.stringify({ cpuMs: (user + system) / 1000, peakMiB: peakKiB / 1024 }));
});
