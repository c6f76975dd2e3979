# yaml-language-server: $schema=../.schema/job.json
description: A word for the day
schedule: "0 8 * * *"

files:
  read: [words.md]
  write: [words.md]

steps:
  - id: earlier
    read: { path: words.md, optional: true }
  - id: today
    ask: { prompt: hello, schema: word }
  - append:
      path: words.md
      text: "- {{date}} **{{today.word}}**: {{today.meaning}}\n"
