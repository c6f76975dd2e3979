# yaml-language-server: $schema=../schema/job.json
description: On Sundays, Ines rereads her week
schedule: "0 22 * * sun"
after: [diary.main] # the control has no reflections

files:
  read: ["main/diary/*.md", "main/reflections/*.md"]
  write: ["main/reflections/*.md"]

steps:
  - id: entries
    read: { glob: "main/diary/*.md", last: 7 }
  - if: (not entries)
    skip: there is nothing to reread
  - id: earlier
    read: { glob: "main/reflections/*.md", last: 1 }

  - id: week
    ask: { persona: ines, prompt: reflection, schema: reflection, max_tokens: 2048 }

  - write:
      path: "main/reflections/{{date}}.md"
      text: |
        # The week to {{date}}

        {{week.text}}

        Worn thin:
        {{#each week.habits}}
        - {{this}}
        {{/each}}

        Next week: {{week.resolve}}
