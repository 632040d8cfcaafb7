apiVersion: towonel.io/v1alpha1
kind: TowonelTunnel
metadata:
  name: edge
  namespace: demo
spec:
  region: EU
