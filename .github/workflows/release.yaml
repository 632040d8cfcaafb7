# A tag such as v0.1.0 publishes the image and the chart under the repository's owner, and binaries on the release.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

env:
  REGISTRY: ghcr.io

jobs:
  version:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: The tag, the crate and the chart agree
        run: |
          grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
          grep -Fx "version: ${GITHUB_REF_NAME#v}" charts/towonel-operator/Chart.yaml
          grep -Fx "appVersion: ${GITHUB_REF_NAME#v}" charts/towonel-operator/Chart.yaml

  ci:
    needs: version
    uses: ./.github/workflows/ci.yaml

  linux:
    needs: ci
    strategy:
      matrix:
        include:
          - {arch: amd64, runner: ubuntu-24.04}
          - {arch: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      packages: write
    env:
      ARCH: ${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build and push the image, and pack its binary
        env:
          TOKEN: ${{ github.token }}
        run: |
          image="$REGISTRY/${GITHUB_REPOSITORY_OWNER,,}/towonel-operator:${GITHUB_REF_NAME#v}-$ARCH"
          docker build --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" --tag "$image" .
          docker run --name binary "$image" --version
          docker cp binary:/towonel-operator .
          tar -czf "towonel-operator-linux-$ARCH.tar.gz" towonel-operator LICENSE
          docker login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker push "$image"
      - uses: actions/upload-artifact@v4
        with:
          name: binary-linux-${{ matrix.arch }}
          path: towonel-operator-*.tar.gz

  macos:
    needs: ci
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: |
          rustup toolchain install 1.95 --profile minimal
          cargo +1.95 build --locked --release --bin towonel-operator
          tar -czf towonel-operator-darwin-arm64.tar.gz LICENSE -C target/release towonel-operator
      - uses: actions/upload-artifact@v4
        with:
          name: binary-darwin-arm64
          path: towonel-operator-*.tar.gz

  publish:
    needs: [linux, macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          pattern: binary-*
          path: dist
          merge-multiple: true
      - name: Join the images, and push a chart that uses them
        run: |
          owner="$REGISTRY/${GITHUB_REPOSITORY_OWNER,,}"
          image="$owner/towonel-operator:${GITHUB_REF_NAME#v}"
          docker login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"
          sed -i "s|localhost/towonel-operator|$owner/towonel-operator|" charts/towonel-operator/values.yaml deploy/operator.yaml
          helm package charts/towonel-operator --destination dist
          helm registry login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          helm push "dist/towonel-operator-${GITHUB_REF_NAME#v}.tgz" "oci://$owner/charts"
      - name: Make the release
        run: |
          kubectl kustomize deploy >dist/install.yaml
          (cd dist && sha256sum -- * >../SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/* SHA256SUMS
