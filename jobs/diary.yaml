# yaml-language-server: $schema=../schema/job.json
description: Ines writes up the day and sends Tomas a note
schedule: "0 18 * * *"
window: 5h

# Does a weekly reflection make a better diary? The control never sees one.
variants:
  main: { vars: { reflects: true } }
  control: { vars: { reflects: false } }

files:
  read: [setting.md, "{{variant}}/**"]
  write: ["{{variant}}/diary/*.md", "{{variant}}/messages/*-ines.md"]

steps:
  - id: written
    read: { path: "{{variant}}/diary/{{date}}.md", optional: true }
  - if: written
    done: the day already has its entry

  - id: setting
    read: { path: setting.md }
  - id: protocol
    read: { path: "{{variant}}/protocol.json" }
  - id: entries
    read: { glob: "{{variant}}/diary/*.md", last: 3 }
  - id: letters
    read: { glob: "{{variant}}/messages/*-tomas.md", last: 1 }
  - id: reflections
    if: vars.reflects
    read: { glob: "{{variant}}/reflections/*.md", last: 1 }

  - id: entry
    ask: { persona: ines, prompt: diary, schema: entry, max_tokens: 2048 }

  - write:
      path: "{{variant}}/diary/{{date}}.md"
      text: "# {{date}}: {{entry.title}}\n\nWeather: {{entry.weather}}.\n\n{{entry.text}}\n"
  - write:
      path: "{{variant}}/messages/{{date}}-1-ines.md"
      text: "{{entry.note}}\n"
