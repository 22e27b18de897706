name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  checks:
    uses: ./.github/workflows/ci.yml

  build:
    strategy:
      matrix:
        include:
          # A binary needs the glibc that it was built with, and these images have 2.28.
          - runner: ubuntu-24.04
            image: quay.io/pypa/manylinux_2_28_x86_64
          - runner: ubuntu-24.04-arm
            image: quay.io/pypa/manylinux_2_28_aarch64
          - runner: macos-15
          - runner: macos-15-intel
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.image }}
    timeout-minutes: 90
    env:
      MACOSX_DEPLOYMENT_TARGET: "11.0"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Prepare the image
        if: matrix.image
        run: |
          dnf install -y perl-Digest-SHA
          echo /opt/python/cp312-cp312/bin >>"$GITHUB_PATH"
      - uses: dtolnay/rust-toolchain@1.95.0
      - run: .ci/archive dist
      - run: .ci/check-install archive dist
      - name: Check that the tag names this version
        run: test "$(target/release/agent --version)" = "agent ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/
          if-no-files-found: error

  publish:
    needs: [checks, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Give the install script this release's address
        run: |
          url=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME
          sed "s|^published_at=''|published_at='$url'|" install.sh >dist/install.sh
          grep -qF "$url" dist/install.sh
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/* docs/schemas/*
