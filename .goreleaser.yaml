version: 2
project_name: dreamer

builds:
  - main: ./cmd/dreamer
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/amulmemory/amul-memory/internal/cli.release={{ .Tag }}"]
    goos: [linux, darwin]
    goarch: [amd64, arm64]

archives:
  - files: [LICENSE, README.md, .env.example, compose.yaml, docs, examples]

checksum:
  name_template: checksums.txt

changelog:
  use: git

# Archives are built here and published by hand.
release:
  disable: true
