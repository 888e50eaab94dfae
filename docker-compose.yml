# A slotfill cluster. Nothing here needs editing; docs/deploy.md has the details.
#
#   docker compose up --detach --scale annotation=8
#   docker compose run --rm client index stories/
#   docker compose run --rm -T client submit --queries names.csv --wait --format csv > facts.csv
#   docker compose exec flower cat /secrets/flower-password      (user slotfill, at http://127.0.0.1:5555)

name: slotfill

x-service: &service
  build:
    context: .
    dockerfile: deploy/Dockerfile
    target: cpu
  user: "1000:1000"
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-environment: &environment
  SLOTFILL_SECRETS: /secrets
  SLOTFILL_REDIS_HOST: redis
  SLOTFILL_REDIS_URL: ${SLOTFILL_REDIS_URL:-} # a Redis of your own, if you name one

x-health: &health
  interval: 20s
  timeout: 10s
  start_period: 2m

x-after-redis: &after-redis
  redis:
    condition: service_healthy

x-worker: &worker
  <<: *service
  environment: *environment
  depends_on: *after-redis
  stop_grace_period: 2m # to finish the work in hand
  volumes:
    - secrets:/secrets:ro

services:
  redis:
    <<: *service
    command: [server, redis, --bind, 0.0.0.0]
    environment:
      SLOTFILL_SECRETS: /secrets
      SLOTFILL_HOME: /state
    ports:
      - 127.0.0.1:${SLOTFILL_REDIS_PORT:-6390}:6390
    volumes:
      - secrets:/secrets
      - state:/state
    healthcheck:
      <<: *health
      test: [CMD, slotfill, server, redis, --check]

  retrieval:
    <<: *worker
    command: [worker, retrieval, --index, /index]
    volumes:
      - secrets:/secrets:ro
      - index:/index:ro
    healthcheck:
      <<: *health
      test: [CMD, slotfill, worker, retrieval, --check]

  annotation:
    <<: *worker
    command: [worker, annotation]
    environment:
      <<: *environment
      SLOTFILL_THREADS: ${SLOTFILL_THREADS:-1} # add workers, not threads
      SLOTFILL_PRECISION: ${SLOTFILL_PRECISION:-auto}
    volumes: &with-downloads
      - secrets:/secrets:ro
      - downloads:/home/slotfill/.cache # Stanza's and the question-answering model, if a batch asks for them
    healthcheck:
      <<: *health
      test: [CMD, slotfill, worker, annotation, --check]

  classification:
    <<: *worker
    command: [worker, classification]
    environment:
      <<: *environment
      SLOTFILL_THREADS: ${SLOTFILL_THREADS:-}
      SLOTFILL_PRECISION: ${SLOTFILL_PRECISION:-auto}
    volumes: *with-downloads
    healthcheck:
      <<: *health
      test: [CMD, slotfill, worker, classification, --check]

  validation:
    <<: *worker
    command: [worker, validation]
    healthcheck:
      <<: *health
      test: [CMD, slotfill, worker, validation, --check]

  coordinator:
    <<: *worker
    command: [worker, coordinator]
    healthcheck:
      <<: *health
      test: [CMD, slotfill, worker, coordinator, --check]

  flower:
    <<: *service
    command: [server, flower, --bind, 0.0.0.0]
    environment: *environment
    depends_on: *after-redis
    ports:
      - 127.0.0.1:${SLOTFILL_FLOWER_PORT:-5555}:5555
    volumes:
      - secrets:/secrets
    healthcheck:
      <<: *health
      test: [CMD, slotfill, server, flower, --check]

  # Only for `docker compose run`. It sees this folder, or the one in SLOTFILL_DATA.
  client:
    <<: *service
    profiles: [client]
    restart: "no"
    command: [status]
    logging:
      driver: none # its output is your results
    working_dir: /data
    environment:
      <<: *environment
      SLOTFILL_INDEX: /index
    depends_on: *after-redis
    volumes:
      - secrets:/secrets:ro
      - index:/index
      - ${SLOTFILL_DATA:-.}:/data:ro

volumes:
  secrets:
  state:
  index:
  downloads:
