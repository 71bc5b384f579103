# Copy this to .github/workflows/tests.yml. Set the repository variables FORETEST_GIT_URL and
# FORETEST_REVISION to where foretest's source is and the commit to build.
name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # The shards must start from the same records, so one job restores them for all.
  restore:
    runs-on: ubuntu-latest
    steps:
      - id: binary
        uses: actions/cache@v4
        with:
          path: tool
          key: foretest-binary-${{ vars.FORETEST_REVISION }}
      - if: steps.binary.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$URL" --rev "$REVISION" --root tool foretest
        env:
          URL: ${{ vars.FORETEST_GIT_URL }}
          REVISION: ${{ vars.FORETEST_REVISION }}
      - uses: actions/cache/restore@v4
        with:
          path: records/all.foretest
          key: foretest-records-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: foretest-records-
      - run: mkdir -p records && tar -cf start.tar tool records
      - uses: actions/upload-artifact@v4
        with:
          name: start
          path: start.tar
          overwrite: true

  test:
    needs: restore
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: 4
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "21"
          cache: maven
      - uses: actions/download-artifact@v5
        with:
          name: start
      - run: tar -xf start.tar && echo "$PWD/tool/bin" >>"$GITHUB_PATH"
      - run: if [ -f records/all.foretest ]; then foretest store import records/all.foretest; fi
      # Failures become annotations and a step summary.
      - run: foretest run --shard "$SHARD/$SHARDS" --junit "reports/shard-$SHARD.xml"
      - if: ${{ !cancelled() }}
        run: mkdir -p records && foretest store export "records/shard-$SHARD.foretest"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: |
            records/shard-*.foretest
            reports/shard-*.xml
          overwrite: true

  # Its run finds a test that pollutes one in another shard, so make this job the required check.
  merge:
    needs: test
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "21"
          cache: maven
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: tar -xf start.tar && echo "$PWD/tool/bin" >>"$GITHUB_PATH"
      - run: foretest store import records/shard-*.foretest
      - run: foretest run
      - if: ${{ !cancelled() }}
        run: foretest store export records/all.foretest
      # Only the default branch saves records, since whoever writes them decides which tests are left out.
      - if: ${{ !cancelled() && github.event_name == 'push' }}
        uses: actions/cache/save@v4
        with:
          path: records/all.foretest
          key: foretest-records-${{ github.run_id }}-${{ github.run_attempt }}
      # For developers to import.
      - if: ${{ !cancelled() && github.event_name == 'push' }}
        uses: actions/upload-artifact@v4
        with:
          name: records
          path: records/all.foretest
          overwrite: true
