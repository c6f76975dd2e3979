type: object
additionalProperties: false
required: [summary, severity]
properties:
  summary: { type: string, maxLength: 500 }
  severity: { enum: [routine, notable, urgent] }
