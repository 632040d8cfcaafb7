# helm upgrade --install ... --values certs/own-ca.values.yaml, once own-ca.sh's Secret is in place.
webhook:
  certificate:
    source: secret
    secretName: towonel-operator-tls
