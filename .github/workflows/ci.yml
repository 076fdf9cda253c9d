name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

env:
  EXPO_NO_TELEMETRY: "1"

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: npm ci --no-audit --no-fund
      - run: npm run check
      - run: npm run test:app

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: ["20", "lts/*"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      - run: npm ci --no-audit --no-fund
      - name: Use the installed package
        run: |
          npm install --global "./$(npm pack --silent | tail -n 1)"
          export COMPA_HOME="$RUNNER_TEMP/Test Üser/.compa" CLAUDE_CONFIG_DIR="$RUNNER_TEMP/Test Üser/.claude"
          compa connect claude-code
          compa restart
          compa status
          { compa doctor || true; } | tee "$RUNNER_TEMP/doctor.txt"
          grep -q "reached the bridge" "$RUNNER_TEMP/doctor.txt"
          compa uninstall --delete-data
      - if: runner.os == 'Linux'
        name: Let Codra's sandbox run
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y --no-install-recommends bubblewrap socat
          # Ubuntu gives a new user namespace no rights, unless an AppArmor profile names the program.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - if: runner.os == 'Linux'
        run: npm test
      # These files need bubblewrap, /proc or bash 5. The usual temporary folder is behind a link, and long for a socket.
      - if: runner.os == 'macOS'
        run: TMPDIR=/private/tmp npm test -- --exclude 'packages/agent/test/{sandbox,shell}.test.ts' --exclude '**/{stored-homes,against-bash}.test.ts'
      # The other tests play their agents and tools with /bin/sh.
      - if: runner.os == 'Windows'
        run: npm test -- packages/local/test/platform packages/bridge/test/presence packages/tunnel packages/client
