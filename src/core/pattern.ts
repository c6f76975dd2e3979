/** A schema's `pattern`. Authors write needless escapes such as `\-`, which only the `u` flag refuses. */
export function expressionOf(pattern: string): RegExp {
  try {
    return new RegExp(pattern, "u");
  } catch {
    return new RegExp(pattern);
  }
}
