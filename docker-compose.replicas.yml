# Your own society on PostgreSQL, with two of every agent but the guide. Put a WAYMOOT_DB_PASSWORD into .env, and then:
#   docker compose -f docker-compose.yml -f docker-compose.replicas.yml up

x-environment: &environment
  WAYMOOT_DEMO: "0"
  WAYMOOT_STORE_URL: postgresql://waymoot@postgres/waymoot
  PGPASSWORD: &password ${WAYMOOT_DB_PASSWORD:?set it in .env, to a long random text}

x-replicated: &replicated
  environment: *environment
  deploy: { replicas: 2 }

services:
  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: waymoot
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck: { interval: 5s, retries: 12, test: [CMD, pg_isready, --host, 127.0.0.1, --username, waymoot] }
    logging:
      driver: json-file
      options: { max-size: 10m, max-file: "3" }

  server:
    environment: *environment
    depends_on:
      postgres: { condition: service_healthy }

  corag: *replicated
  contextag: *replicated
  ratag: *replicated
  frag: *replicated
  trag: *replicated
  clusterag: *replicated
  delegates: *replicated

  # Only one, as each replica would answer every chat message.
  guideag:
    environment: *environment

  web:
    environment: *environment

  # A service of its own, since replicas of one cannot be given a port each.
  web2:
    extends: { file: docker-compose.yml, service: web }
    environment: *environment
    ports: !override
      - ${WAYMOOT_WEB_LISTEN:-127.0.0.1}:${WAYMOOT_WEB2_PORT:-8801}:8800

  log:
    environment: *environment

volumes:
  postgres:
