apiVersion: v1
kind: Secret
metadata: {name: db-key, namespace: demo}
stringData: {secretKey: only-for-this-demo}
---
apiVersion: v1
kind: Service
metadata:
  name: db
  namespace: demo
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-kind: frp
    towonel.io/protocol: tcp
    towonel.io/visitor-secret: db-key
spec:
  selector: {app: db}
  ports: [{port: 5432}]
---
# This would stand in another cluster, beside an FrpTunnel to the same server.
apiVersion: towonel.io/v1alpha1
kind: FrpVisitor
metadata: {name: remote-db, namespace: demo}
spec:
  tunnelRef: {name: edge}
  route: demo.db
  keySecretRef: {name: db-key}
  port: 5432
