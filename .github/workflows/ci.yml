name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          # The last is the default, and .ci/run tries the newest libraries on the first.
          python-version: |
            3.14
            3.11
          cache: pip
          cache-dependency-path: requirements.lock
      - run: bash .ci/run
