const MIB = 1024 * 1024;

/** Every bound on input. docs/jobs.md states them. */
export const LIMITS = {
  /** rig.yaml, a job, a schema, a persona or a prompt. */
  sourceBytes: MIB,
  /** Levels of YAML, JSON or template blocks. */
  nesting: 64,
  /** What one `read` takes in, and what one step stages. */
  stateBytes: 64 * MIB,
  /** A rendered persona and prompt, together. */
  promptBytes: 8 * MIB,
  /** The body of an HTTP reply. */
  replyBytes: 8 * MIB,
  /** What one `send` stages. */
  messageBytes: 64 * 1024,
  /** Items of one `each`, or rounds of one `repeat`. */
  items: 10_000,
  /** Levels of `each` and `repeat`. */
  loops: 6,
  /** What is kept of an agent's output: its start and its end. */
  transcriptBytes: 256 * 1024,
  /** All that an ACP agent says in one turn. */
  conversationBytes: 256 * MIB,
  pathBytes: 1024,
  /** One value against a schema's patterns. */
  patternMs: 2000,
} as const;
