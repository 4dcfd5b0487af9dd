# `docker compose up` starts the demo town. `WAYMOOT_DEMO=0 docker compose up` starts your own society.
name: waymoot

x-service: &service
  image: waymoot:local
  pull_policy: never
  init: true
  user: waymoot
  restart: unless-stopped
  environment: &environment
    WAYMOOT_HOME: /var/lib/waymoot
    WAYMOOT_DEMO: ${WAYMOOT_DEMO:-1}
    WAYMOOT_ONLINE: ${WAYMOOT_ONLINE:-0}
    WAYMOOT_XMPP_HOST: server
    WAYMOOT_XMPP_PORT: "5222"
  volumes:
    - home:/var/lib/waymoot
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
    environment:
      <<: *environment
      WAYMOOT_XMPP_LISTEN: 0.0.0.0
    ports:
      - 127.0.0.1:${WAYMOOT_XMPP_PORT:-5222}:5222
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

  web:
    <<: *member
    command: [waymoot, web]
    environment:
      <<: *environment
      WAYMOOT_WEB_LISTEN: 0.0.0.0
      WAYMOOT_WEB_PORT: "8800"
      WAYMOOT_WEB_URL: http://127.0.0.1:${WAYMOOT_WEB_PORT:-8800}
      WAYMOOT_WEB_ORIGINS: "${WAYMOOT_WEB_ORIGINS:-}"
    ports:
      - 127.0.0.1:${WAYMOOT_WEB_PORT:-8800}:8800
    healthcheck: { <<: *health, test: [CMD, waymoot, status, web] }

  log:
    <<: *member
    command: [waymoot, trace, --follow]
    healthcheck: { <<: *health, test: [CMD, waymoot, trace, --last, "0"] }

volumes:
  home:
