# yaml-language-server: $schema=.schema/rig.json
name: my-rig
timezone: UTC

models:
  # Placeholders, until you choose a model, such as:
  # default: { api: anthropic, model: claude-haiku-4-5, key: ANTHROPIC_API_KEY }
  default: { api: offline }

mounts:
  logs: /var/log/nginx

channels:
  ops: { type: slack, url: { secret: OPS_WEBHOOK } } # or discord, ntfy, webhook
alerts: ops
