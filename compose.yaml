# Written by `cronrig render`. Edit rig.yaml or jobs/, then run that again.
name: cronrig-harbour
x-runner: &runner
  image: ${CRONRIG_IMAGE:-not-installed}
  pull_policy: never
  init: true
  read_only: true
  cap_drop:
    - ALL
  security_opt:
    - no-new-privileges:true
  ipc: none
  mem_limit: 1g
  pids_limit: 256
  network_mode: bridge
  logging:
    driver: none
  working_dir: /rig
  environment:
    - CRONRIG_ROOT=${CRONRIG_ROOT:-/not-installed}
    - CRONRIG_SECRETS=/run/secrets
    - CRONRIG_LOG
    - HTTPS_PROXY
    - https_proxy
    - HTTP_PROXY
    - http_proxy
    - NO_PROXY
    - no_proxy
  volumes:
    - type: bind
      source: ./rig
      target: /rig
      read_only: true
      bind:
        create_host_path: false
    - type: bind
      source: ${CRONRIG_ROOT:-/not-installed}
      target: ${CRONRIG_ROOT:-/not-installed}
      read_only: false
      bind:
        create_host_path: false
services:
  diary.main:
    <<: *runner
    command:
      - fire
      - diary.main
    secrets:
      - ANTHROPIC_API_KEY
  diary.control:
    <<: *runner
    command:
      - fire
      - diary.control
    secrets:
      - ANTHROPIC_API_KEY
  reflection:
    <<: *runner
    command:
      - fire
      - reflection
    secrets:
      - ANTHROPIC_API_KEY
  reply.main:
    <<: *runner
    command:
      - fire
      - reply.main
    secrets:
      - ANTHROPIC_API_KEY
  reply.control:
    <<: *runner
    command:
      - fire
      - reply.control
    secrets:
      - ANTHROPIC_API_KEY
secrets:
  ANTHROPIC_API_KEY:
    file: ${CRONRIG_SECRETS:-/not-installed}/ANTHROPIC_API_KEY
