# helm upgrade --install ... --values certs/cert-manager.values.yaml
webhook:
  certificate:
    source: cert-manager
    # As it stands, the chart makes a private CA. For one of your own, which must fill in ca.crt:
    # issuerRef:
    #   kind: ClusterIssuer
    #   name: internal-ca
