apiVersion: towonel.io/v1alpha1
kind: CloudflareTunnel
metadata: {name: edge, namespace: demo}
spec:
  accountId: 5a4db0c5acc0047a5a4db0c5acc0047a
  apiTokenSecretRef: {name: cloudflare}
  routes:
    - {hostname: "*.example.com", origin: "gateway.demo.svc:443", originServerName: example.com}
