name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  server:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      - run: cargo fmt --all --check
      - run: cargo clippy --workspace --all-targets --locked -- -D warnings
      - run: cargo test --workspace --locked

  oldest-rust:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup default "$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)"
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --workspace --locked

  llvm:
    runs-on: ubuntu-latest
    # Debian has LLVM 22.
    container: rust:bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      - run: apt-get update && apt-get install --yes llvm-22 llvm-22-dev clang-22 clang-tools-22 mlir-22-tools libmlir-22-dev
      - name: Fetch three releases of LLVM
        run: |
          git init /tmp/llvm
          cd /tmp/llvm
          git fetch --depth 1 https://github.com/llvm/llvm-project tag llvmorg-19.1.0-rc4 tag llvmorg-20.1.2 tag llvmorg-21.1.0
          git checkout --quiet llvmorg-21.1.0
      - run: tests/llvm/run /tmp/llvm

  install:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: Swatinem/rust-cache@v2
      - run: tests/install/run

  editors:
    runs-on: ubuntu-latest
    # Ubuntu has Chromium only as a snap.
    container: rust:bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: tests/editors/install
      - run: tests/editors/lint
      - run: tests/editors/run
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: screenshots
          path: target/screenshots
