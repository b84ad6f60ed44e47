# This workflow has never been run. It passes actionlint; expect its first run on macOS and Windows to find faults.
name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Debian, because the tests name Debian's packages, and Ubuntu's Chromium is a snap.
          - { runner: ubuntu-latest, container: "python:3.11-bookworm", dev: ./dev, apps: tests/desktop/test_driver.py }
          - { runner: macos-latest, python: "3.11", dev: ./dev, apps: tests/native }
          - { runner: macos-latest, python: "3.14", dev: ./dev, apps: tests/native, uv: true }
          - { runner: windows-latest, python: "3.11", dev: ./dev.cmd, apps: tests/native tests/windows }
          - { runner: windows-latest, python: "3.14", dev: ./dev.cmd, apps: tests/native tests/windows }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 0 # tests/release installs the first release from the history.
      # The container's user does not own the checkout, so git would refuse to read it.
      - if: matrix.container
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      # A framework build on macOS, which runs as Python.app. uv's does not, and privacy permissions differ between them.
      - if: matrix.python && !matrix.uv
        uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - if: matrix.uv
        run: |
          brew install uv
          uv python install ${{ matrix.python }}
          echo "PYTHON=$(uv python find --managed-python ${{ matrix.python }})" >> "$GITHUB_ENV"
      - if: runner.os == 'macOS'
        run: brew install tmux
      - name: Lint
        run: ${{ matrix.dev }} lint
      - name: Demo
        if: ${{ !cancelled() }}
        run: ${{ matrix.dev }} demo
      - name: Tests
        if: ${{ !cancelled() }}
        run: ${{ matrix.dev }} test
      - name: Calculator and a text editor
        if: ${{ !cancelled() }}
        run: ${{ matrix.dev }} test ${{ matrix.apps }}
        env:
          CU_TEST_SCREEN: "1"
      - name: The upgrade from the first release
        if: ${{ !cancelled() && runner.os == 'Linux' }}
        run: ./dev test --all tests/release
      - name: Windows under Wine
        if: ${{ !cancelled() && runner.os == 'Linux' }}
        run: ./dev wine
