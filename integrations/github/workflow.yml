# Copy to .github/workflows/culens.yml, and put the repository that culens comes from in place of OWNER/culens.
name: culens

on:
  pull_request:
  # Runs of the default branch fill the cache that pull requests start from.
  push:
    branches: [main]

permissions:
  contents: read
  pull-requests: write

jobs:
  kernels:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # Install the CUDA toolkit here, or run the job in an image that has it.
      - run: cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
      - uses: OWNER/culens@main
        with:
          # Without an `archive`, the action builds culens once and keeps it in the cache.
          compile-commands: build
          configure: cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
