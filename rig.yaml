# yaml-language-server: $schema=schema/rig.json
#
# The example rig: a story in letters. Ines keeps a diary at the harbour office, Tomas answers
# from the lighthouse, and a judge keeps their story straight.
name: harbour
timezone: Europe/Berlin

models:
  default: # --profile local and --profile offline need no key
    api: anthropic
    model: claude-haiku-4-5
    key: ANTHROPIC_API_KEY # a secret's name: cronrig secret set ANTHROPIC_API_KEY
    price: { input: 1, output: 5 } # US dollars per million tokens

budget: { cost_per_day: 1, cost_per_month: 12 }

# Checked whenever a job reads or writes a file that matches.
schemas: { "*/protocol.json": protocol }
