# A tag such as v0.1.0 drafts a release with a binary, a wheel and a .vsix for each platform. A manual run only builds them.
name: Release

on:
  push:
    tags: ['v[0-9]*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # musl, so that the binary runs on any Linux.
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl, vscode: linux-x64 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, vscode: linux-arm64 }
          - { os: macos-15-intel, target: x86_64-apple-darwin, vscode: darwin-x64 }
          - { os: macos-15, target: aarch64-apple-darwin, vscode: darwin-arm64 }
          - { os: windows-2022, target: x86_64-pc-windows-msvc, vscode: win32-x64 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      TARGET: ${{ matrix.target }}
      VSCODE_TARGET: ${{ matrix.vscode }}
      BINARY: target/${{ matrix.target }}/release/tdlens${{ startsWith(matrix.os, 'windows') && '.exe' || '' }}
      CC_aarch64_unknown_linux_musl: musl-gcc
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools

      - name: Build the binary
        run: |
          rustup target add "$TARGET"
          cargo build --release --locked --package tdlens --target "$TARGET"
          "$BINARY" check examples/opencl.td

      - name: Check that the tag, the binary and the extension agree on the version
        if: github.ref_type == 'tag'
        run: |
          test "$("$BINARY" --version)" = "tdlens ${GITHUB_REF_NAME#v}"
          test "$(node --print 'require("./editors/vscode/package.json").version')" = "${GITHUB_REF_NAME#v}"

      - name: Pack the binary
        run: |
          name="tdlens-$TARGET"
          mkdir dist "$name"
          cp "$BINARY" LICENSE README.md "$name"
          if [ "$RUNNER_OS" = Windows ]; then 7z a "dist/$name.zip" "$name"; else tar -czf "dist/$name.tar.gz" "$name"; fi

      - uses: actions/setup-python@v5
        with:
          python-version: '3.12'
      - name: Pack the wheel
        # The binary is static, so one wheel serves Linux with either C library.
        run: |
          pip install 'maturin>=1.9,<2'
          tags=()
          [ "$RUNNER_OS" != Linux ] || tags=(--compatibility manylinux_2_17 musllinux_1_1)
          maturin build --release --target "$TARGET" --out dist "${tags[@]}"
          pip install --no-index --find-links dist tdlens
          tdlens check examples/opencl.td

      - name: Pack the extension
        run: |
          npm ci --prefix editors/vscode --ignore-scripts
          npm run --prefix editors/vscode package -- \
            --server "$BINARY" --target "$VSCODE_TARGET" --out "dist/tdlens-$VSCODE_TARGET.vsix"

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum tdlens-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes --verify-tag tdlens-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
