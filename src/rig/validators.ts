// The build swaps this module for the same validators compiled ahead of time (scripts/build.ts).
import { Ajv, type ValidateFunction } from "ajv";

export const formatCompiler = new Ajv({
  allErrors: true,
  allowUnionTypes: true,
  ownProperties: true,
  keywords: ["patternErrorMessage"],
  code: { source: true, esm: true },
});

export function validatorFor(format: { title: string }): ValidateFunction {
  return formatCompiler.compile(format);
}
