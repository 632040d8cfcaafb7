# A hand-written agent, for an origin that is not a Service.
apiVersion: towonel.io/v1alpha1
kind: TowonelAgent
metadata:
  name: lan
  namespace: towonel-system
spec:
  tunnelRef:
    name: edge
  services:
    - hostname: nas.example.com
      origin: nas.home.arpa:443
      proxyProtocol: none
