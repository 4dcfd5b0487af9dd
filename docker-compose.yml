# `docker compose up` starts the demo town. `WAYMOOT_DEMO=0 docker compose up` starts your own society.
name: waymoot

x-environment: &environment
  # These are fixed inside the containers. The host's addresses and ports say where theirs are published.
  WAYMOOT_HOME: /var/lib/waymoot
  WAYMOOT_XMPP_HOST: server
  WAYMOOT_XMPP_LISTEN: 0.0.0.0
  WAYMOOT_XMPP_PORT: "5222"
  WAYMOOT_WEB_LISTEN: 0.0.0.0
  WAYMOOT_WEB_PORT: "8800"
  # These come from the shell or from .env, and so does each name without a value.
  WAYMOOT_DEMO: ${WAYMOOT_DEMO:-1}
  WAYMOOT_WEB_URL: ${WAYMOOT_WEB_URL:-http://127.0.0.1:${WAYMOOT_WEB_PORT:-8800}}
  WAYMOOT_WEB_ORIGINS:
  WAYMOOT_ONLINE:
  WAYMOOT_WEATHER_URL:
  WAYMOOT_TILE_URL:
  WAYMOOT_TILE_CREDIT:
  WAYMOOT_NOMINATIM_URL:
  WAYMOOT_OVERPASS_URL:
  WAYMOOT_XMPP_DOMAIN:
  WAYMOOT_STORE_URL:
  WAYMOOT_METHOD:
  WAYMOOT_PAPER_NEIGHBOURS:
  WAYMOOT_PAPER_COST:
  WAYMOOT_PAPER_CENTRES:
  WAYMOOT_PAPER_COUNTRIES:
  WAYMOOT_PAPER_IMPERIALISTS:
  WAYMOOT_PAPER_ROUNDS:
  WAYMOOT_PAPER_BETA:
  WAYMOOT_PAPER_ANGLE:
  WAYMOOT_PAPER_REVOLUTION:
  WAYMOOT_PAPER_XI:
  WAYMOOT_PAPER_SMALLEST:
  WAYMOOT_PAPER_SAMPLE:
  WAYMOOT_PAPER_FUZZINESS:
  WAYMOOT_PAPER_SEED:
  PGPASSWORD:
  TZ:

x-service: &service
  image: waymoot:local
  pull_policy: never
  init: true
  user: waymoot
  restart: unless-stopped
  environment: *environment
  volumes:
    - &home home:/var/lib/waymoot
  logging:
    driver: json-file
    options: { max-size: 10m, max-file: "3" }

x-member: &member
  <<: *service
  depends_on:
    server: { condition: service_healthy }

x-health: &health
  interval: 60s
  timeout: 30s
  retries: 3
  start_period: 120s

services:
  server:
    <<: *service
    build: .
    pull_policy: build
    command: [waymoot, server]
    ports:
      - ${WAYMOOT_XMPP_LISTEN:-127.0.0.1}:${WAYMOOT_XMPP_PORT:-5222}:5222
    healthcheck: { <<: *health, interval: 10s, test: [CMD, waymoot, status, server] }

  corag:
    <<: *member
    command: [waymoot, agent, CorAg]
    healthcheck: { <<: *health, test: [CMD, waymoot, status, CorAg] }

  contextag:
    <<: *member
    command: [waymoot, agent, ContextAg]
    healthcheck: { <<: *health, test: [CMD, waymoot, status, ContextAg] }

  ratag:
    <<: *member
    command: [waymoot, agent, RatAg]
    healthcheck: { <<: *health, test: [CMD, waymoot, status, RatAg] }

  frag:
    <<: *member
    command: [waymoot, agent, FrAg]
    healthcheck: { <<: *health, test: [CMD, waymoot, status, FrAg] }

  trag:
    <<: *member
    command: [waymoot, agent, TrAg]
    healthcheck: { <<: *health, test: [CMD, waymoot, status, TrAg] }

  clusterag:
    <<: *member
    command: [waymoot, agent, ClusterAg]
    healthcheck: { <<: *health, test: [CMD, waymoot, status, ClusterAg] }

  delegates:
    <<: *member
    command: [waymoot, agent, Delegates]
    healthcheck: { <<: *health, test: [CMD, waymoot, status, Delegates] }

  guideag:
    <<: *member
    command: [waymoot, agent, GuideAg]
    healthcheck: { <<: *health, test: [CMD, waymoot, status, GuideAg] }

  web:
    <<: *member
    command: [waymoot, web]
    ports:
      - ${WAYMOOT_WEB_LISTEN:-127.0.0.1}:${WAYMOOT_WEB_PORT:-8800}:8800
    healthcheck: { <<: *health, test: [CMD, waymoot, status, web] }

  # It prints the greeting and the message log, and is where commands are run.
  log:
    <<: *member
    user: root # for commands, which deploy/compose/waymoot then runs as waymoot
    command:
      - setpriv
      - --reuid=waymoot
      - --regid=waymoot
      - --clear-groups
      - sh
      - -c
      - waymoot greet "docker compose exec log waymoot" & exec waymoot trace --follow
    working_dir: /exchange
    read_only: true # or a file written outside these folders would be lost with the container
    volumes:
      - *home
      - /tmp
      # Were Docker to create this folder, it would be root's.
      - { type: bind, source: ./exchange, target: /exchange, bind: { create_host_path: false, selinux: z } }
    healthcheck:
      <<: *health
      test: [CMD, setpriv, --reuid=waymoot, --regid=waymoot, --clear-groups, waymoot, trace, --last, "0"]

volumes:
  home:
