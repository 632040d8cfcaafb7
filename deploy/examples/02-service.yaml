# The edge passes TLS through, so the pods behind this Service hold the certificate.
apiVersion: v1
kind: Service
metadata:
  name: shop
  namespace: default
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: shop.example.com
    # Leave this out if the pods read a PROXY protocol header, to see the client's address.
    towonel.io/proxy-protocol: none
spec:
  selector:
    app: shop
  ports:
    - name: https
      port: 443
      targetPort: 8443
