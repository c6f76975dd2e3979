# What Ines makes of her week.
type: object
additionalProperties: false
required: [text, habits, resolve]
properties:
  text: { type: string, minLength: 1, maxLength: 900, description: The reflection itself. }
  habits:
    type: array
    description: Words, subjects or endings that you have used too often.
    minItems: 1
    maxItems: 3
    items: { type: string, minLength: 1, maxLength: 120 }
  resolve: { type: string, minLength: 1, maxLength: 200, description: One thing to do next week. }
