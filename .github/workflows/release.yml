# Builds every package for a tag such as v0.2.0. CONTRIBUTING.md says what publishing needs first.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Check
        run: |
          grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" core/pyproject.toml
          ./dev lint
          ./dev test tests/test_packages.py tests/setup
      - name: Build
        # Not the root, since PyPI takes no version with a + in it.
        run: |
          for package in core adapters/*/; do .venv/bin/uv build --out-dir dist "$package"; done
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/cu_*

  publish:
    if: vars.PUBLISH_TO_PYPI == 'true'
    needs: build
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
