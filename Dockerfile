FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /out/ ./cmd/dreamer && mkdir -m 1777 /empty

# The binary, the certificate roots, and two folders that it may write. Settings come from the environment.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/dreamer /usr/bin/dreamer
COPY --from=build --chown=65532:65532 /empty /tmp
COPY --from=build --chown=65532:65532 /empty /data
USER 65532:65532
WORKDIR /data
ENTRYPOINT ["/usr/bin/dreamer"]
CMD ["--help"]
