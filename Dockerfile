# Builds for the platform that it runs on, or emulates: docker buildx build --platform linux/amd64,linux/arm64 .
ARG RUST_IMAGE=docker.io/library/rust:1.95-bookworm

FROM ${RUST_IMAGE} AS build
ARG PROFILE=release
WORKDIR /src
COPY . .
RUN cargo rustc --locked --profile "$PROFILE" --bin towonel-operator -- @.cargo/static-binary.args \
    && cp target/*/towonel-operator /towonel-operator

FROM scratch
LABEL org.opencontainers.image.title="towonel-operator" \
      org.opencontainers.image.description="Publishes Kubernetes Services through Towonel, frp, Cloudflare Tunnel, Headscale or Octavia" \
      org.opencontainers.image.licenses="MIT"
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /towonel-operator /src/LICENSE /
USER 65532:65532
EXPOSE 8080 8081 9443
ENTRYPOINT ["/towonel-operator"]
