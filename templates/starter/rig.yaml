# yaml-language-server: $schema=.schema/rig.json
name: my-rig
timezone: UTC

models:
  # Placeholders that fit each schema, with no server, key or cost.
  default: { api: offline }

  # For real answers, put one of these in its place.
  # `key` is a secret's name. Give it a value with: cronrig secret set NAME
  #
  # default: { api: anthropic, model: claude-haiku-4-5, key: ANTHROPIC_API_KEY }
  # default: { api: openai, model: gpt-5-mini, key: OPENAI_API_KEY }
  # default: { api: openai, model: local, url: "http://127.0.0.1:8080/v1" } # llama.cpp
  # default: { api: openai, model: llama3.2, url: "http://127.0.0.1:11434/v1" } # Ollama

# For all jobs together. To limit cost too, give each model a price per million tokens, as in
# `price: { input: 1, output: 5 }`, and add `cost_per_day` or `cost_per_month`.
budget: { tokens_per_day: 200000 }
