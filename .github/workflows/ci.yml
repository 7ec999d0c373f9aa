name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: [20, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: bash .ci/run
        shell: bash

  # Ubuntu's runners let only root make a network namespace, so .ci/run cannot run the agents there.
  agents:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - uses: actions/cache@v4
        with:
          path: ${{ runner.temp }}/agents
          key: agents-${{ hashFiles('test/real-agents/install.mjs') }}
      - run: npm ci
      - run: |
          export AGENTS_PREFIX="$RUNNER_TEMP/agents"
          node -e 'import("./test/real-agents/install.mjs").then((it) => it.installAgents())'
          sudo --preserve-env=AGENTS_PREFIX env "PATH=$PATH" npm run test:agents -- --required
