# yaml-language-server: $schema=.schema/rig.json
name: my-rig
timezone: UTC
runtime: host # agents run in bubblewrap; with docker, each gets a container

models:
  default: { api: offline } # this job asks no model itself

repos:
  app:
    type: github # or gitea, with its url
    name: owner/repository
    token: FORGE_TOKEN # may read and write contents, issues and pull requests
