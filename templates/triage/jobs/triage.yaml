# yaml-language-server: $schema=../.schema/job.json
description: Reads what is new in the error log, and speaks up only if it matters
schedule: "@hourly"
files:
  write: [findings.jsonl]

steps:
  - id: log
    tail: { mount: logs, path: error.log, max_bytes: 60000 }
  - if: (not log.text)
    done: no new lines

  - id: finding
    ask: { prompt: triage, schema: finding, max_tokens: 1024 }
  - append:
      path: findings.jsonl
      json: { at: "{{slot}}", severity: "{{finding.severity}}", summary: "{{finding.summary}}" }
  - if: (eq finding.severity "urgent")
    send: { to: ops, text: "error.log, {{date}} {{time}}: {{finding.summary}}" }
