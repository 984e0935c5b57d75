name: medverdict

x-environment: &environment
  # These beat .env, whose values are meant for the host. An empty one counts as unset.
  MONGO_URI: mongodb://mongo:27017
  MEDVERDICT_RUNS__BROKER_URL: ""
  MEDVERDICT_HOME: /data/home
  MEDVERDICT_SERVER__HOST: 0.0.0.0
  MEDVERDICT_SERVER__PORT: "8000"
  # The ports below are published on loopback only. Before you change that, set
  # MEDVERDICT_SERVER__API_KEYS in .env and remove this line.
  MEDVERDICT_SERVER__NO_AUTH: "true"

x-medverdict: &medverdict
  build: .
  pull_policy: build
  init: true
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  volumes:
    - service-data:/data
  stop_grace_period: 30s

x-with-broker: &with-broker
  <<: *medverdict
  profiles: [workers]
  environment:
    <<: *environment
    MEDVERDICT_RUNS__BROKER_URL: redis://redis:6379/0
  depends_on:
    mongo:
      condition: service_healthy
    redis:
      condition: service_healthy
  deploy:
    replicas: 2

services:
  # Everything in one process: docker compose up --build
  service:
    <<: *medverdict
    environment: *environment
    ports:
      - 127.0.0.1:8000:8000
    depends_on:
      mongo:
        condition: service_healthy

  # Two services and two workers: docker compose --profile workers up --build api worker
  api:
    <<: *with-broker
    ports:
      - 127.0.0.1:8001-8002:8000

  worker:
    <<: *with-broker
    command: [worker]
    # The image's own check asks /ready, and a worker has no port.
    healthcheck:
      disable: true

  redis:
    image: redis:8
    profiles: [workers]
    restart: unless-stopped
    # It holds nothing that a restart could lose.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 10s
      timeout: 5s

  mongo:
    image: mongo:8
    restart: unless-stopped
    volumes:
      - mongo-data:/data/db
    healthcheck:
      test: [CMD, mongosh, --quiet, --eval, "db.adminCommand('ping')"]
      interval: 10s
      timeout: 10s
      start_period: 30s

volumes:
  service-data:
  mongo-data:
