# Everything on one machine, on loopback only.
#
#   docker compose up -d qdrant   Qdrant alone. Then set QDRANT_URL=http://localhost:6333 and QDRANT_GRPC_PORT=6334.
#   docker compose up -d          Also Temporal, a worker and the console, with the settings of .env, which must
#                                 have both MEMORY_*_TOKENs. Within a container, localhost is that container.
#   docker compose run --rm worker schedule create
x-dreamer: &dreamer
  build: .
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  tmpfs: [/tmp]
  env_file:
    - path: .env
      required: false
  environment:
    QDRANT_URL: http://qdrant:6333
    QDRANT_GRPC_PORT: "6334"
    TEMPORAL_ADDRESS: temporal:7233

services:
  qdrant:
    image: qdrant/qdrant:v1.18.3
    restart: unless-stopped
    ports:
      # This server asks for no key.
      - "127.0.0.1:6333:6333" # REST
      - "127.0.0.1:6334:6334" # gRPC
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes:
      - qdrant:/qdrant/storage

  # Temporal's development server. It holds only the schedule: all that a run needs to go on is in Qdrant.
  temporal:
    image: temporalio/temporal:latest
    restart: unless-stopped
    command: [server, start-dev, --ip, 0.0.0.0, --db-filename, /home/temporal/temporal.db]
    ports:
      - "127.0.0.1:7233:7233"
      - "127.0.0.1:8233:8233" # its web page
    volumes:
      - temporal:/home/temporal

  worker:
    <<: *dreamer
    command: [worker]
    depends_on: [qdrant, temporal]
    stop_grace_period: 90s

  console:
    <<: *dreamer
    command: [serve, --addr, "0.0.0.0:8080"]
    depends_on: [qdrant]
    ports:
      - "127.0.0.1:8080:8080"

volumes:
  qdrant:
  temporal:
