# Tests casebook on each system. A tag such as v0.1.0 also gets a release with the binaries.
name: release

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A binary needs a glibc at least as new as that of the system which built it.
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      # The optimised build is slow, so a change is only tested.
      PACK: ${{ github.ref_type == 'tag' || github.event_name == 'workflow_dispatch' }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Install Rust
        run: |
          rustup toolchain install stable --profile minimal --target "$TARGET" --no-self-update
          rustup default stable
      - name: Compare the tag with the version
        if: github.ref_type == 'tag'
        run: |
          if ! grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml; then
            echo "::error file=Cargo.toml::the version is not that of the tag $GITHUB_REF_NAME"
            exit 1
          fi
      - run: cargo test --locked --no-fail-fast --target "$TARGET"
      - run: cargo build --locked --profile dist --target "$TARGET"
        if: env.PACK == 'true'
      - name: Build the example archive
        if: env.PACK == 'true'
        run: '"target/$TARGET/dist/casebook" build --strict'
      - name: Pack
        if: env.PACK == 'true'
        run: |
          name=casebook-$TARGET
          mkdir "$name" dist
          cp -R README.md LICENSE docs "$name"
          if [ "$RUNNER_OS" = Windows ]; then
            cp "target/$TARGET/dist/casebook.exe" "$name"
            7z a "dist/$name.zip" "$name"
          else
            cp "target/$TARGET/dist/casebook" "$name"
            tar -czf "dist/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v7
        if: env.PACK == 'true'
        with:
          name: ${{ matrix.target }}
          path: dist/
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum casebook-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes casebook-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
