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

env:
  PYTHONUTF8: "1"

jobs:
  version:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: grep -Fx "__version__ = \"${GITHUB_REF_NAME#v}\"" workbench/version.py

  build-on-debian:
    needs: version
    strategy:
      matrix:
        system: [windows, linux]
    runs-on: ubuntu-latest
    container: debian:12 # for the Wine that the recipe is tried with
    steps:
      - run: >-
          apt-get update && apt-get install -y --no-install-recommends
          ca-certificates git bzip2 python3-venv libegl1 libgl1 libglib2.0-0 libfontconfig1
          libxkbcommon0 libdbus-1-3 fonts-dejavu-core wine wine64 binutils nsis osslsigncode
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: python3 -m venv .venv && .venv/bin/pip install ".[app]"
      - name: Build, and sign if there is a certificate
        env:
          SYSTEM: ${{ matrix.system }}
          CERTIFICATE: ${{ matrix.system == 'windows' && secrets.WINDOWS_CERTIFICATE || '' }}
          PASSWORD: ${{ matrix.system == 'windows' && secrets.WINDOWS_CERTIFICATE_PASSWORD || '' }}
          WINDOWS_TIMESTAMP_SERVER: ${{ secrets.WINDOWS_TIMESTAMP_SERVER }}
        run: |
          if [ -n "$CERTIFICATE" ]; then
            export WINDOWS_CERTIFICATE="$RUNNER_TEMP/certificate.pfx"
            export WINDOWS_CERTIFICATE_PASSWORD_FILE="$RUNNER_TEMP/password"
            base64 --decode <<< "$CERTIFICATE" > "$WINDOWS_CERTIFICATE"
            printf %s "$PASSWORD" > "$WINDOWS_CERTIFICATE_PASSWORD_FILE"
          fi
          env -u CERTIFICATE -u PASSWORD .venv/bin/python packaging/build.py "$SYSTEM"
      - uses: actions/upload-artifact@v7
        with:
          name: installer-${{ matrix.system }}
          path: build/bandit-workbench-*
          if-no-files-found: error

  build-on-mac:
    needs: version
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: pip install ".[app]"
      - name: Prepare to sign and to notarise, if there is a certificate
        env:
          CERTIFICATE: ${{ secrets.MAC_CERTIFICATE }}
          PASSWORD: ${{ secrets.MAC_CERTIFICATE_PASSWORD }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_TEAM: ${{ secrets.APPLE_TEAM }}
          APPLE_PASSWORD: ${{ secrets.APPLE_PASSWORD }}
        run: |
          [ -n "$CERTIFICATE" ] || exit 0
          keychain="$RUNNER_TEMP/signing.keychain-db"
          lock=$(uuidgen)
          base64 --decode <<< "$CERTIFICATE" > "$RUNNER_TEMP/certificate.p12"
          security create-keychain -p "$lock" "$keychain"
          security set-keychain-settings -lut 21600 "$keychain"
          security unlock-keychain -p "$lock" "$keychain"
          security import "$RUNNER_TEMP/certificate.p12" -P "$PASSWORD" -k "$keychain" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k "$lock" "$keychain" > /dev/null
          security list-keychains -d user -s "$keychain"
          echo "MAC_SIGNING_IDENTITY=Developer ID Application" >> "$GITHUB_ENV"
          [ -n "$APPLE_ID" ] || exit 0
          xcrun notarytool store-credentials notary --keychain "$keychain" \
            --apple-id "$APPLE_ID" --team-id "$APPLE_TEAM" --password "$APPLE_PASSWORD"
          echo "MAC_NOTARY_KEYCHAIN=$keychain" >> "$GITHUB_ENV"
      - run: python packaging/build.py mac
      - uses: actions/upload-artifact@v7
        with:
          name: installer-mac
          path: build/bandit-workbench-*
          if-no-files-found: error

  trial:
    needs: [build-on-debian, build-on-mac]
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: windows, os: windows-latest }
          - { system: linux, os: ubuntu-latest }
          - { system: mac, os: macos-latest }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v7
        with:
          name: installer-${{ matrix.system }}
          path: build
      - run: pip install ".[app]"
      - name: Install, use the window, upgrade and uninstall
        if: matrix.system != 'linux'
        run: python packaging/trial.py ${{ matrix.system }}
      - name: Do the same in a minimal Debian
        if: matrix.system == 'linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y debootstrap debian-archive-keyring xvfb libegl1 libgl1
          sudo xvfb-run -a -s "-screen 0 1366x768x24" "$(command -v python)" packaging/trial.py linux
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: screenshots-${{ matrix.system }}
          path: build/trial-${{ matrix.system }}/seen/*.png

  publish:
    needs: trial
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: installer-*
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          PAGES: ${{ github.server_url }}/${{ github.repository }}/blob/${{ github.ref_name }}
        run: |
          sha256sum bandit-workbench-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" bandit-workbench-* SHA256SUMS --verify-tag \
            --title "Bandit Workbench ${GITHUB_REF_NAME#v}" \
            --notes "[How to install]($PAGES/docs/install.md#with-an-installer) · [What is new]($PAGES/CHANGELOG.md)"
