type Write = (bytes: string | Uint8Array, done?: (error?: Error | null) => void) => unknown;

let reserved: Write | undefined;

/** From here on, whatever a job's module prints goes to stderr. Only `toStdout` reaches stdout. */
export function reserveStdout(): void {
  reserved ??= process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
}

export const toStdout: Write = (bytes, done) =>
  reserved ? reserved(bytes, done) : process.stdout.write(bytes, done);
