apiVersion: v2
name: towonel-operator
description: Publishes Kubernetes Services through Towonel, frp, Cloudflare Tunnel, Headscale or Octavia, and checks their annotations at apply time and in CI
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.31.0-0"
keywords: [tunnel, ingress, gateway-api, webhook, gitops]
annotations:
  artifacthub.io/license: MIT
