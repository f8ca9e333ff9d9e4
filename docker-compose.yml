# Run `make .env`, then `docker compose up --build --detach --wait`. See docs/production.md.
#
# `make cluster` runs these same commands and health checks without Docker. It sets BARE_ADDRESS
# to 127.0.0.1 and gives each service a folder to work in, which is why data paths are relative.
name: viewcone

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # it rotates

x-addresses: &addresses
  VIEWCONE_BROKER: redis://:${REDIS_PASSWORD:?run make .env}@${BARE_ADDRESS:-redis}:${REDIS_PORT}/0
  AWS_ENDPOINT_URL: http://${BARE_ADDRESS:-minio}:${MINIO_PORT}

x-viewcone: &viewcone
  <<: *confined
  build:
    context: .
    dockerfile: deploy/Dockerfile
  init: true
  read_only: true
  tmpfs: [/tmp]
  volumes: ["cache:/home/viewcone"]
  env_file: .env
  environment: *addresses
  # Time to finish what is in hand. A task that is cut off is done again.
  stop_grace_period: 2m
  depends_on:
    redis: { condition: service_healthy }
    minio: { condition: service_healthy }

x-often: &often { interval: 5s, timeout: 5s, retries: 6, start_period: 1m }
# A worker's check starts Python, on cores that may be busy.
x-seldom: &seldom { interval: 30s, timeout: 30s, retries: 3, start_period: 2m }

services:
  redis:
    <<: *confined
    image: ${REDIS_IMAGE:-redis:8}
    user: redis
    working_dir: /data
    volumes: ["redis:/data"]
    ports: ["127.0.0.1:${REDIS_PORT}:${REDIS_PORT}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run make .env}
    # The settings come on standard input, as anyone on the machine can read a command line.
    command:
      - sh
      - -c
      - |
        exec redis-server - <<END
        bind ${BARE_ADDRESS:-0.0.0.0}
        port ${REDIS_PORT}
        requirepass "$$REDISCLI_AUTH"
        appendonly yes
        appendfsync always
        save ""
        END
    healthcheck:
      <<: *often
      test: [CMD, redis-cli, -e, -p, "${REDIS_PORT}", ping]

  minio:
    <<: *confined
    # MinIO's own images are discontinued, and this is a fork. Another must have curl in it.
    image: ${MINIO_IMAGE:-pgsty/silo:RELEASE.2026-10-26T00-00-00Z}
    working_dir: /data
    volumes: ["minio:/data"]
    ports: ["127.0.0.1:${MINIO_PORT}:${MINIO_PORT}"]
    environment:
      MINIO_ROOT_USER: viewcone
      MINIO_ROOT_PASSWORD: ${MINIO_PASSWORD:?run make .env}
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
    command: [minio, server, objects, --certs-dir, certs, --address, "${BARE_ADDRESS:-0.0.0.0}:${MINIO_PORT}"]
    healthcheck:
      <<: *often
      # Unlike /live, this one waits for the storage.
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:${MINIO_PORT}/minio/health/cluster"]

  ingest:
    <<: *viewcone
    command: [viewcone, worker, --queues, ingest]
    healthcheck:
      <<: *seldom
      test: [CMD, viewcone, worker, --check, --queues, ingest]

  train:
    <<: *viewcone
    command: [viewcone, worker, --queues, train]
    healthcheck:
      <<: *seldom
      test: [CMD, viewcone, worker, --check, --queues, train]

  recognize:
    <<: *viewcone
    command: [viewcone, worker, --queues, recognize]
    healthcheck:
      <<: *seldom
      test: [CMD, viewcone, worker, --check, --queues, recognize]

  flower:
    <<: *viewcone
    ports: ["127.0.0.1:${FLOWER_PORT}:${FLOWER_PORT}"]
    env_file: [] # it has no use for the store's key
    environment:
      <<: *addresses
      FLOWER_BASIC_AUTH: viewcone:${FLOWER_PASSWORD:?run make .env}
      FLOWER_ADDRESS: ${BARE_ADDRESS:-0.0.0.0}
      FLOWER_PORT: ${FLOWER_PORT}
    command: [celery, -A, viewcone.workers.app, flower, --read_only, --purge_offline_workers=600]
    healthcheck:
      <<: *often
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:${FLOWER_PORT}/healthcheck"]

  serve:
    <<: *viewcone
    ports: ["127.0.0.1:${SERVE_PORT}:${SERVE_PORT}"]
    environment:
      <<: *addresses
      VIEWCONE_API_KEY: ${VIEWCONE_API_KEY:?run make .env}
    command: [viewcone, serve, --host, "${BARE_ADDRESS:-0.0.0.0}", --port, "${SERVE_PORT}"]
    healthcheck:
      <<: *often
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:${SERVE_PORT}/healthz"]

volumes:
  redis:
  minio:
  cache:
