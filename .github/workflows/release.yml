# Builds the packages and the VS Code extension from a tag such as v0.2.0, and attaches them to a draft release.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  portable:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # The runner's image has conda.
      - run: ./dev package portable
      - name: Check that the tag is the program's version
        run: test -f "build/culens-${GITHUB_REF_NAME#v}-linux-x86_64.tar.gz"
      - run: ./dev try-packages
      - uses: actions/upload-artifact@v4
        with:
          name: portable
          path: |
            build/culens-*.tar.gz
            build/culens-*.whl
            build/culens-*.conda
          if-no-files-found: error

  deb:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: ./dev package deb
      - uses: actions/upload-artifact@v4
        with:
          name: deb
          path: build/culens_*.deb
          if-no-files-found: error

  extension:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npm ci && npm run package
        working-directory: lsp/editors/vscode
      - uses: actions/upload-artifact@v4
        with:
          name: extension
          path: lsp/editors/vscode/dist/culens.vsix
          if-no-files-found: error

  release:
    needs: [portable, deb, extension]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: packages
          merge-multiple: true
      - run: |
          sha256sum -- * >../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes -- * ../SHA256SUMS
        working-directory: packages
        env:
          GH_TOKEN: ${{ github.token }}
