# yaml-language-server: $schema=../.schema/job.json
description: Drafts the weekly post, has it criticised and revised, and waits for a person
schedule: "0 9 * * mon"
files:
  read: [notes.md]
  write: ["posts/*.md"]

steps:
  - id: notes
    read: { path: notes.md }
  - id: final
    repeat:
      max: 4
      until: critique.approved
      steps:
        - id: draft
          ask: { prompt: draft, schema: draft, max_tokens: 2048 }
        - id: critique
          judge: { prompt: critique, proposal: "{{draft.text}}", max_tokens: 1024 }

  - write: { path: "posts/{{date}}.md", text: "{{final.draft.text}}\n" }
  - send: { to: posts, text: "{{final.draft.text}}" }
  - approve: { message: Publish this post?, expires: 3d }
