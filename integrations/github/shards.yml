# Analyzes a large project on four runners that have nvcc and culens, and checks the merged run.
name: culens
on: [push, pull_request]

jobs:
  analyze:
    runs-on: self-hosted
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: .culens
          key: culens-${{ matrix.shard }}-${{ github.sha }}
          restore-keys: culens-${{ matrix.shard }}-
      - run: cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
      # Exit code 1 is a failed compile, which the check reports. Pruning leaves this run and its cache.
      - run: |
          culens analyze -p build --shard ${{ matrix.shard }}/4 || [ $? = 1 ]
          culens prune --max-age 0d
          cp .culens/culens.db shard-${{ matrix.shard }}.db
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.db

  check:
    needs: analyze
    if: ${{ !cancelled() }}
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true
      - run: culens merge shard-*.db
      - run: culens check --baseline culens-baseline.json --format markdown >> "$GITHUB_STEP_SUMMARY"
