# The state that both writers share. A model proposes `story`; the job itself sets the rest.
type: object
additionalProperties: false
required: [revision, agreed_on, story]
properties:
  revision: { type: integer, minimum: 0 }
  agreed_on: { type: [string, "null"], format: date, maxLength: 10 }
  story: # the same as in move.yaml
    type: object
    additionalProperties: false
    required: [facts, promises, open_question]
    properties:
      facts:
        type: array
        description: What both writers hold to be true, one short sentence each.
        minItems: 1
        maxItems: 8
        items: { type: string, minLength: 1, maxLength: 160 }
      promises:
        type: array
        description: What either has undertaken and not yet done.
        maxItems: 3
        items:
          type: object
          additionalProperties: false
          required: [by, to_do]
          properties:
            by: { enum: [Ines, Tomas] }
            to_do: { type: string, minLength: 1, maxLength: 120 }
      open_question: { type: string, minLength: 1, maxLength: 160 }
