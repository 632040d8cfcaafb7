apiVersion: v1
kind: Namespace
metadata:
  name: towonel-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
