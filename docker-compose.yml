# Production: see docs/deployment.md. Put the three required values in a file named .env beside this one.
name: palate

x-app: &app
  build: .
  restart: unless-stopped
  init: true
  environment:
    PALATE_PRODUCTION: "true"
    PALATE_URL: ${PALATE_URL:?set PALATE_URL to the address that people will open}
    PALATE_SECRET_KEY: ${PALATE_SECRET_KEY:?set PALATE_SECRET_KEY to 50 or more random characters}
    DATABASE_URL: postgres://palate:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD to random letters and digits}@postgres:5432/palate
    REDIS_URL: redis://redis:6379/0
  env_file:
    - path: .env
      required: false
  volumes:
    - data:/data
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

x-checks: &checks
  interval: 15s
  timeout: 10s
  retries: 4
  start_period: 60s

x-alive: &alive
  <<: *checks
  test: [CMD, palate, alive]

services:
  web:
    <<: *app
    command: palate web --host 0.0.0.0 --port 8000
    ports:
      - "${PALATE_BIND:-127.0.0.1:8000}:8000"
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]

  # Chat tools' way to each person's model. Have the proxy send /v1/ here, and set PALATE_GATEWAY_URL.
  gateway:
    <<: *app
    command: palate gateway --host 0.0.0.0 --port 8100
    cpu_shares: 512 # A voter's next pair comes first.
    stop_grace_period: 30s # Answers under way may finish.
    ports:
      - "${PALATE_GATEWAY_BIND:-127.0.0.1:8100}:8100"
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8100/healthz')"]

  # A worker for each queue, so that rankings, own tasks and bulk runs never wait for each other.
  ranker:
    <<: *app
    command: palate worker --queues rankings
    cpu_shares: 256 # A voter's next pair comes before a ranking.
    healthcheck: *alive

  live:
    <<: *app
    command: palate worker --queues live
    healthcheck: *alive

  worker:
    <<: *app
    command: palate worker --queues bulk
    healthcheck: *alive

  scheduler:
    <<: *app
    command: palate scheduler
    healthcheck: *alive

  postgres:
    image: postgres:17
    command: postgres -c max_connections=200
    restart: unless-stopped
    environment:
      POSTGRES_USER: palate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *checks
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, palate]

  redis:
    image: redis:7
    restart: unless-stopped
    volumes:
      - redis:/data
    healthcheck:
      <<: *checks
      test: [CMD, redis-cli, ping]

volumes:
  data:
  postgres:
  redis:
