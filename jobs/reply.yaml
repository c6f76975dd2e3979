# yaml-language-server: $schema=../schema/job.json
description: Tomas answers the day's entry, and may propose a change to the story
schedule: "0 21 * * *"
window: 2h
after: [{ job: diary, same_date: true }] # the diary of the same variant
variants: { main: {}, control: {} }

files:
  read: [setting.md, "{{variant}}/**"]
  write: ["{{variant}}/messages/*-tomas.md", "{{variant}}/protocol.json", "{{variant}}/rulings.md"]
  deny: ["{{variant}}/reflections"] # Ines keeps those to herself

steps:
  - id: answered
    read: { path: "{{variant}}/messages/{{date}}-2-tomas.md", optional: true }
  - if: answered
    done: the day already has its reply

  - id: setting
    read: { path: setting.md }
  - id: protocol
    read: { path: "{{variant}}/protocol.json" }
  - id: entry
    read: { path: "{{variant}}/diary/{{date}}.md" }
  - id: messages
    read: { glob: "{{variant}}/messages/*.md", last: 4 }

  - id: move
    ask: { persona: tomas, prompt: reply, schema: move, max_tokens: 4096 }
  - write:
      path: "{{variant}}/messages/{{date}}-2-tomas.md"
      text: "{{move.letter}}\n"
  - if: (eq move.story protocol.json.story)
    done: the story stands as it was

  # The letter is sent whatever the verdict. The shared state changes only with the judge's consent.
  - id: verdict
    judge: { persona: editor, prompt: continuity, proposal: "{{move.story}}", max_tokens: 2048 }
  - if: verdict.approved
    write:
      path: "{{variant}}/protocol.json"
      json:
        revision: "{{add protocol.json.revision 1}}"
        agreed_on: "{{date}}"
        story: "{{move.story}}"
  - append:
      path: "{{variant}}/rulings.md"
      text: "- {{date}}, {{#if verdict.approved}}agreed{{else}}refused{{/if}}: {{verdict.reason}}\n"
