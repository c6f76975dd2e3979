# yaml-language-server: $schema=../.schema/job.json
description: The five best new items from the feeds
schedule: "0 7 * * *"
hosts: [blog.rust-lang.org, go.dev, nodejs.org]
vars:
  interests: programming languages, databases and how systems fail
  feeds:
    - https://blog.rust-lang.org/feed.xml
    - https://go.dev/blog/feed.atom
    - https://nodejs.org/en/feed/blog.xml

steps:
  - id: feeds
    each:
      items: "{{vars.feeds}}"
      parallel: 8
      optional: true # one feed that is down stops no other
      steps:
        - id: feed
          fetch: { url: "{{item}}", as: feed }
  - id: recent
    pick: { items: "{{feeds}}", from: feed.items, where: "(not (lt item.published (day -7)))" }
  - id: fresh
    unseen: { items: "{{recent}}", key: link, max: 100 } # for podcasts, key: id
  - if: (not fresh)
    skip: nothing new

  - id: scored
    each:
      items: "{{fresh}}"
      parallel: 4
      optional: true # an item that fails comes up again tomorrow
      steps:
        - id: score
          ask: { prompt: score, schema: score, max_tokens: 1024 }
  - id: top
    pick: { items: "{{scored}}", where: item.ok, sort: -score.value, limit: 5 }
  - if: top
    send:
      to: news
      text: |
        Worth reading, {{date}}
        {{#each top}}

        {{item.title}}
        {{score.why}}
        {{item.link}}
        {{/each}}
