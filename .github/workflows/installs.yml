name: Test every way to install

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  installs:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # pip clones the checkout.
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: make installs PYTHONS=python${{ matrix.python }}
