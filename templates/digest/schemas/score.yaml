type: object
additionalProperties: false
required: [why, value]
properties:
  why: { type: string, maxLength: 200 }
  value: { type: integer, minimum: 0, maximum: 10 }
