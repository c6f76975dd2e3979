# JSON Schema. An answer that does not fit it reaches no file.
type: object
additionalProperties: false
required: [word, meaning]
properties:
  word: { type: string, minLength: 1, maxLength: 40 }
  meaning: { type: string, minLength: 1, maxLength: 200 }
