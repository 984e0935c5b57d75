name: medverdict

services:
  service:
    build: .
    image: medverdict:local
    pull_policy: build
    init: true
    restart: unless-stopped
    env_file:
      - path: .env
        required: false
    environment:
      # These beat .env, whose values are meant for the host.
      MONGO_URI: mongodb://mongo:27017
      MEDVERDICT_HOME: /data/home
      MEDVERDICT_SERVER__HOST: 0.0.0.0
      MEDVERDICT_SERVER__PORT: "8000"
    ports:
      # Loopback only: the service has no sign-in.
      - 127.0.0.1:8000:8000
    volumes:
      - service-data:/data
    depends_on:
      mongo:
        condition: service_healthy
    # The image's own health check asks /ready.
    stop_grace_period: 30s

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
