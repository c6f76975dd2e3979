# One day's page, and the note that goes with it.
type: object
additionalProperties: false
required: [title, weather, text, note]
properties:
  title: { type: string, minLength: 1, maxLength: 60, description: "A few words, with no date." }
  weather: { enum: [fair, overcast, rain, fog, gale, snow] }
  text: { type: string, minLength: 1, maxLength: 1100, description: The page itself. }
  note: { type: string, minLength: 1, maxLength: 400, description: The note to Tomas. }
