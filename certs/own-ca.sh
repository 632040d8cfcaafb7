#!/usr/bin/env bash
# Signs a one-year webhook certificate and prints its Secret. Run it again to renew.
#
#   certs/own-ca.sh DIR [NAMESPACE [SERVICE]] | kubectl apply --server-side -f -
#
# DIR holds ca.crt and ca.key, which are made if neither is there. Keep it out of Git.
set -euo pipefail
[[ $# -ge 1 && $1 != -* ]] || { sed -n '2,6s/^# \{0,1\}//p' "$0" >&2; exit 2; }
namespace=${2:-towonel-system}
name=${3:-towonel-operator}.$namespace.svc
umask 077
mkdir -p "$1"
cd "$1"

new_key() { openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out "$1"; }
sign() { openssl x509 -req -sha256 -set_serial "0x$(openssl rand -hex 16)" "$@" >&2; }

if [[ ! -e ca.crt && ! -e ca.key ]]; then
  new_key ca.key
  openssl req -new -key ca.key -subj "/CN=towonel-operator webhook CA" |
    sign -signkey ca.key -days 3650 -out ca.crt \
      -extfile <(printf '%s\n' basicConstraints=critical,CA:TRUE keyUsage=critical,keyCertSign subjectKeyIdentifier=hash)
fi
new_key tls.key
openssl req -new -key tls.key -subj /CN=towonel-operator |
  sign -CA ca.crt -CAkey ca.key -days 365 -out tls.crt \
    -extfile <(printf '%s\n' "subjectAltName=DNS:$name" extendedKeyUsage=serverAuth)

kubectl create secret generic towonel-operator-tls --namespace "$namespace" --type kubernetes.io/tls \
  --from-file tls.crt --from-file tls.key --from-file ca.crt --dry-run=client --output yaml
