# docs/production.md says what goes in .env.
name: sayso

x-sayso: &sayso
  build: .
  env_file: .env
  environment:
    SAYSO_URL: ${SAYSO_URL:?set it in .env}
    DATABASE_URL: postgres://sayso:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/sayso
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
  volumes: ["home:/var/lib/sayso"] # the keys, made on first use
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
  init: true
  restart: unless-stopped
  stop_grace_period: 40s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging {driver: local}

services:
  web:
    <<: *sayso
    ports: ["127.0.0.1:8000:8000"] # for the TLS proxy alone
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      timeout: 8s
      start_period: 2m

  worker:
    <<: *sayso
    command: [sayso, worker]

  scheduler:
    <<: *sayso
    command: [sayso, scheduler]

  postgres:
    image: postgres:15-bookworm
    # The last two keep failed statements, and the rows that they were about, out of its log.
    command:
      [postgres, -c, max_connections=200, -c, jit=off, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: sayso
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256mb
    healthcheck:
      # Over TCP, which the server that the image runs during its set-up does not answer.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, sayso]
      interval: 5s
      start_period: 1m
    restart: unless-stopped
    stop_grace_period: 1m
    logging: *logging

  redis:
    image: redis:7-bookworm
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
    restart: unless-stopped
    logging: *logging

volumes:
  home:
  postgres:
