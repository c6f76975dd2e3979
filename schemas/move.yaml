# Tomas's turn: a letter, and the story as he would have it.
type: object
additionalProperties: false
required: [letter, story]
properties:
  letter: { type: string, minLength: 1, maxLength: 1100, description: The letter to Ines. }
  story: # the same as in protocol.yaml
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
