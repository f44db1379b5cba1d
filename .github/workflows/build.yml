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
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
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
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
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
      - name: Try the tests of users' code and the compiler on this system
        run: |
          pip install pytest pytest-qt
          pytest -q tests/core/test_compiler.py tests/core/test_own_agents.py tests/core/test_session.py
      - name: Pack, keeping links and permissions
        run: tar -czf "bandit-workbench-$RUNNER_OS.tar.gz" -C dist .
      - uses: actions/upload-artifact@v7
        with:
          name: bandit-workbench-${{ runner.os }}
          path: bandit-workbench-*.tar.gz
