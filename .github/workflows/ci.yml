name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: rust:1.95-bookworm
      # The tests of the OS sandbox make namespaces, and those of processes need orphans reaped.
      options: --privileged --init
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Prepare
        run: |
          git config --system safe.directory "$GITHUB_WORKSPACE"
          rustup component add clippy rustfmt
          rustup target add wasm32-wasip2
          apt-get update -qq
          apt-get install -qq -y python3-venv
      - uses: Swatinem/rust-cache@v2
      - run: CARGO_TARGET_DIR=$PWD/target .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - run: cargo check --locked --workspace --all-targets
      - run: cargo build --locked --bin agent
      - run: AGENT_BIN=target/debug/agent .ci/check-install archive
