name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      # .ci/run installs the linter and Temporal with it.
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
        shell: bash -leo pipefail {0}
