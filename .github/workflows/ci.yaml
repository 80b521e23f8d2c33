name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache-dependency-path: "**/go.sum"
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo apt-get update
      # A whole Argo CD runs in a user namespace, which this runner's AppArmor restricts.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # The corpus and compat tests are left out: their charts are not in this repository.
      # So is the node, which needs cgroups of version 1.
      - run: make lint test e2e argocd TESTFLAGS=-race

  action:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: ./
      - run: pinfloat diff -p examples/first-policy/pinfloat.yaml examples/first-policy/rendered.yaml
