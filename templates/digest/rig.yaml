# yaml-language-server: $schema=.schema/rig.json
name: my-rig
timezone: UTC

models:
  # Placeholders, until you choose a model, such as:
  # default: { api: anthropic, model: claude-haiku-4-5, key: ANTHROPIC_API_KEY }
  default: { api: offline }

channels:
  news: { type: slack, url: { secret: NEWS_WEBHOOK } } # or discord, ntfy, webhook
alerts: news
