# yaml-language-server: $schema=../.schema/job.json
description: Turns a labelled issue into a pull request
schedule: "*/15 * * * *"
timeout: 30m

steps:
  - id: issue
    claim: { repo: app, label: agent, attempts: 3 }
  - if: (not issue)
    skip: no issue is asking for work

  - id: work
    exec:
      repo: app
      command: [sh, /agents/fix.sh]
      context: { issue: "{{issue}}" }
      timeout: 20m
  - if: (not work.patch)
    fail: "the agent changed nothing for #{{issue.number}}"

  - publish:
      repo: app
      issue: "{{issue.number}}"
      patch: "{{work.patch}}"
      title: "{{issue.title}}"
      body: "An agent changed {{join work.files}}."
  # To see each patch before it is pushed:
  # - approve: { message: "Open this pull request?" }
