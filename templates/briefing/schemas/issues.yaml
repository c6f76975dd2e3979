# The part of the API's reply that the prompt relies on.
type: array
items:
  type: object
  required: [number, title, comments]
  properties:
    number: { type: integer }
    title: { type: string }
    comments: { type: integer }
