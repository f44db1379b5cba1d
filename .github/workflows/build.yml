name: Check and build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: sudo apt-get update && sudo apt-get install -y libegl1 libgl1 libxkbcommon0 libdbus-1-3
      - run: bash .ci/run

  app:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install ".[app]"
      - name: Install the system libraries that the app bundles
        if: runner.os == 'Linux'
        run: |
          read -ra packages < <(python -c "from workbench import qt; print(*(qt.FOR_PICTURES | qt.FOR_X11).values())")
          sudo apt-get update && sudo apt-get install -y "${packages[@]}"
      - run: pyinstaller --noconfirm packaging/bandit-workbench.spec
      - run: dist/bandit-workbench/bandit-workbench run ten-armed --out results --png
      - name: Pack, keeping links and permissions
        run: tar -czf "bandit-workbench-$RUNNER_OS.tar.gz" -C dist .
      - uses: actions/upload-artifact@v4
        with:
          name: bandit-workbench-${{ runner.os }}
          path: bandit-workbench-*.tar.gz
