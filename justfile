set shell := ["bash", "-euo", "pipefail", "-c"]

checks := "scripts/with-tools checks"
version := `sed -n 's/^appVersion: //p' charts/towonel-operator/Chart.yaml`

[private]
default:
    @just --list --unsorted

# Build the release binary
build:
    cargo build --locked --release --bin towonel-operator

# Run the unit, golden and cluster tests
test *args:
    cargo test --locked {{ args }}

# Test against the real frp, Headscale, cloudflared and Cloudflare's SDK (Linux; installs them with Go and Python)
peers *args:
    scripts/with-tools peers cargo test --locked --test peers {{ args }}

# Send the operator's requests to the real Octavia and Neutron, and compare the simulator's answers (Linux; installs them with Python)
openstack:
    cargo test --locked --test openstack -- --nocapture

# Try every crash point and every fault of the remote sides, not only a sample
sweep:
    TOWONEL_SWEEP=all cargo test --locked --test cluster sweep_ -- --nocapture --test-threads=1
    TOWONEL_SWEEP=all just peers sweep_ -- --nocapture --test-threads=1

# Fuzz each parser for some seconds (needs cargo-fuzz)
fuzz seconds="180":
    cp Cargo.lock fuzz/
    for target in $(cargo fuzz list); do \
      mkdir -p fuzz/corpus/$target; \
      cargo fuzz run --sanitizer none $target fuzz/corpus/$target fuzz/seeds/$target -- -max_total_time={{ seconds }}; \
    done

# Check everything that needs no cluster
lint: && lint-packaging
    cargo fmt --check
    cargo clippy --locked --workspace --all-targets --test peers --test openstack -- -D warnings

# Check the chart, workflows, scripts, dependencies and generated files
lint-packaging:
    {{ checks }} scripts/generate --check
    {{ checks }} helm lint --strict --kube-version 1.31.0 charts/towonel-operator
    {{ checks }} scripts/check-argocd-health
    {{ checks }} actionlint
    {{ checks }} shellcheck scripts/* certs/*.sh tests/e2e/{run,scenario,upgrade,support,frp,headscale,tls,sites,node-cluster} tests/openstack/{serve,settle}
    {{ checks }} cargo deny --locked check --hide-inclusion-graph licenses bans sources

# Test the alerts and the dashboards' queries (needs promtool)
alerts:
    {{ checks }} scripts/check-alerts

# Rewrite the CRDs, the plain manifests, the chart's copies and docs/reference
generate:
    {{ checks }} scripts/generate

# Show the operator at work on a local API server
demo *args:
    cargo demo {{ args }}

# Measure speed and memory beside OPA: every row, or those named (Linux, two cores or more)
bench *rows:
    cargo rustc --locked --release --bin towonel-operator -- @.cargo/static-binary.args
    scripts/with-tools bench cargo bench --locked --bench operator -- {{ rows }}

# Install the chart on a one-node cluster with real pods, or upgrade it from a commit (Linux; uses sudo unless root)
e2e *commit:
    scripts/with-tools cluster scripts/with-tools frp scripts/with-tools tailnet tests/e2e/run {{ commit }}

# Build the container image, with $CONTAINER_TOOL or docker
image name=("localhost/towonel-operator:" + version):
    "${CONTAINER_TOOL:-docker}" build --tag {{ quote(name) }} .
