# yaml-language-server: $schema=../.schema/job.json
description: A morning briefing on the issues that moved since yesterday
schedule: "30 8 * * *"
hosts: [api.github.com]
files:
  write: ["briefings/*.md"]

steps:
  - id: issues
    fetch:
      url: https://api.github.com/issues
      query: { filter: all, since: "{{day -1}}T00:00:00Z", per_page: 100 }
      headers:
        Authorization: { secret: API_TOKEN, prefix: "Bearer " }
      schema: issues
  - if: (not issues.json)
    skip: nothing has moved

  - id: briefing
    ask: { prompt: briefing, schema: briefing, max_tokens: 2048 }
  - write: { path: "briefings/{{date}}.md", text: "{{briefing.text}}\n" }
  - send: { to: team, text: "{{briefing.text}}" }
