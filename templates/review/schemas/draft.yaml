type: object
additionalProperties: false
required: [text]
properties:
  text: { type: string, minLength: 1, maxLength: 1500 }
