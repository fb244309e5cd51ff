# Builds the program, the wheel and the VS Code extension for each platform. A tag also puts them
# in a draft release. Nothing is published to a registry.
name: Release

on:
  push:
    tags: ["v*"]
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
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc, ending: .exe }
    runs-on: ${{ matrix.os }}
    env:
      FENCEPOST: unpacked/fencepost${{ matrix.ending }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v5
        with:
          node-version: 22

      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          # An old C library, so that the program runs on other distributions too.
          manylinux: "2_28"
          args: --release --out dist
          # On Linux this runs as root, and the steps below write to target.
          docker-options: --env CARGO_TARGET_DIR=/tmp/target

      - name: Take the program from the wheel, and try it
        run: |
          python -m zipfile --extract dist/*.whl wheel
          mv wheel/*.data/scripts unpacked
          chmod +x "$FENCEPOST"
          python -m pip install --requirement tests/requirements.txt
          python -m pytest tests/test_examples.py

      - name: Pack the program and the extension
        env:
          TARGET: ${{ matrix.target }}
        run: |
          mkdir packages
          cp LICENSE unpacked
          tar -czf "packages/fencepost-$TARGET.tar.gz" -C unpacked .
          cp dist/*.whl "$(scripts/build-vsix)" packages

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: packages

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: packages
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes packages/*
