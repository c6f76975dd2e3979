const WIDTH = 64;
const FEED_FORWARD = 128;
const ALIGNMENT = 32;
export const CONTEXT_TOKENS = 16384;

const SPECIAL_TOKENS = ["<unk>", "<s>", "</s>"];
const BYTE_TOKENS = Array.from(
  { length: 256 },
  (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`,
);
const TOKENS = [...SPECIAL_TOKENS, ...BYTE_TOKENS, "▁"];

/** GGUF's codes. */
const VERSION = 3;
const VALUE_TYPE = { u32: 4, i32: 5, f32: 6, text: 8, list: 9 };
const TOKEN_TYPE = { normal: 1, unknown: 2, control: 3, byte: 6 };
const TENSOR_OF_F32 = 0;

type Tensor = [name: string, shape: number[], weightAt: (index: number) => number];

/**
 * A 300 KB GGUF file: a llama with seeded random weights, for which one byte is one token. It talks
 * nonsense, but through the real protocol: grammars, cut-offs, overflow and usage all behave.
 */
export function tinyModel(): Buffer {
  const entries = metadata();
  const all = tensors();
  const header = [Buffer.from("GGUF"), u32(VERSION), u64(all.length), u64(entries.length)];
  const blobs: Buffer[] = [];
  const index: Buffer[] = [];
  let offset = 0;
  for (const [name, shape, weightAt] of all) {
    const length = shape.reduce((product, size) => product * size);
    const weights = Float32Array.from({ length }, (_, at) => weightAt(at));
    const blob = padded(Buffer.from(weights.buffer));
    index.push(text(`${name}.weight`), u32(shape.length), ...shape.map(u64));
    index.push(u32(TENSOR_OF_F32), u64(offset));
    blobs.push(blob);
    offset += blob.length;
  }
  return Buffer.concat([padded(Buffer.concat([...header, ...entries, ...index])), ...blobs]);
}

function metadata(): Buffer[] {
  const { normal, unknown, control, byte } = TOKEN_TYPE;
  const tokenTypes = [unknown, control, control, ...BYTE_TOKENS.map(() => byte), normal];
  const scores = TOKENS.map(() => f32(0));
  return [
    scalar("general.architecture", "text", text("llama")),
    scalar("llama.context_length", "u32", u32(CONTEXT_TOKENS)),
    scalar("llama.embedding_length", "u32", u32(WIDTH)),
    scalar("llama.block_count", "u32", u32(1)),
    scalar("llama.feed_forward_length", "u32", u32(FEED_FORWARD)),
    scalar("llama.attention.head_count", "u32", u32(2)),
    scalar("llama.attention.layer_norm_rms_epsilon", "f32", f32(1e-5)),
    scalar("tokenizer.ggml.model", "text", text("llama")),
    list("tokenizer.ggml.tokens", "text", TOKENS.map(text)),
    list("tokenizer.ggml.scores", "f32", scores),
    list("tokenizer.ggml.token_type", "i32", tokenTypes.map(u32)),
  ];
}

function tensors(): Tensor[] {
  let seed = 1;
  const noise = () => {
    seed = (seed * 48271) % 2147483647;
    return (seed / 2147483647 - 0.5) * 0.02;
  };
  const one = () => 1;
  // Every embedding has the same first component, so the first output column is a bias per token.
  const embedding = (at: number) => (at % WIDTH === 0 ? 1 : noise());
  const output = (at: number) => (at % WIDTH === 0 ? bias(at / WIDTH) : noise());
  const block = (names: string[], shape: number[], weightAt: () => number) =>
    names.map((name): Tensor => [`blk.0.${name}`, shape, weightAt]);
  return [
    ["token_embd", [WIDTH, TOKENS.length], embedding],
    ["output_norm", [WIDTH], one],
    ["output", [WIDTH, TOKENS.length], output],
    ...block(["attn_norm", "ffn_norm"], [WIDTH], one),
    ...block(["attn_q", "attn_k", "attn_v", "attn_output"], [WIDTH, WIDTH], noise),
    ...block(["ffn_gate", "ffn_up"], [WIDTH, FEED_FORWARD], noise),
    ...block(["ffn_down"], [FEED_FORWARD, WIDTH], noise),
  ];
}

/** Towards letters and the marks that close a JSON value; away from blanks and non-ASCII bytes. */
function bias(token: number): number {
  const byte = token - SPECIAL_TOKENS.length;
  const character = byte >= 0 && byte < 128 ? String.fromCharCode(byte) : "";
  if (TOKENS[token] === "</s>" || /["\]},]/.test(character)) return 0.8;
  if (/[a-z]/.test(character)) return 0.7;
  return /[!-~]/.test(character) ? 0 : -1;
}

function scalar(key: string, type: keyof typeof VALUE_TYPE, value: Buffer): Buffer {
  return Buffer.concat([text(key), u32(VALUE_TYPE[type]), value]);
}

function list(key: string, type: keyof typeof VALUE_TYPE, values: Buffer[]): Buffer {
  return scalar(key, "list", Buffer.concat([u32(VALUE_TYPE[type]), u64(values.length), ...values]));
}

function text(value: string): Buffer {
  return Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
}

function u32(value: number): Buffer {
  return Buffer.from(Uint32Array.of(value).buffer);
}

function u64(value: number): Buffer {
  return Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
}

function f32(value: number): Buffer {
  return Buffer.from(Float32Array.of(value).buffer);
}

function padded(bytes: Buffer): Buffer {
  return Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);
}
