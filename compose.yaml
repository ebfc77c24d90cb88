# Qdrant for one machine. Start it with `docker compose up -d`, then set
#   QDRANT_URL=http://localhost:6333
#   QDRANT_GRPC_PORT=6334
services:
  qdrant:
    image: qdrant/qdrant:v1.18.3
    restart: unless-stopped
    ports:
      # Loopback only: this server asks for no key.
      - "127.0.0.1:6333:6333" # REST
      - "127.0.0.1:6334:6334" # gRPC
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes:
      - qdrant:/qdrant/storage

volumes:
  qdrant:
