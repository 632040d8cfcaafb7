# One tunnel serves the whole cluster. Store its API key first:
#   kubectl -n towonel-system create secret generic towonel-api --from-literal=token=YOUR_KEY
apiVersion: towonel.io/v1alpha1
kind: TowonelTunnel
metadata:
  name: edge
  namespace: towonel-system
spec:
  apiKeySecretRef:
    name: towonel-api
    key: token
  defaultAgent:
    workload:
      replicas: 2
