# An ordinary app: plain HTTP and a WebSocket, and two TLS ports that differ in whether they expect a PROXY header.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: team, labels: {pod-security.kubernetes.io/enforce: restricted}}}
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: app, namespace: team}
    data:
      Caddyfile: |
        {
          admin off
          auto_https off
          ocsp_stapling off
          persist_config off
          servers :8444 {
            listener_wrappers {
              proxy_protocol {
                fallback_policy REQUIRE
              }
              tls
            }
          }
        }
        :8080 {
          respond "the app got {host}{uri} from {header.X-Forwarded-For} over {header.X-Forwarded-Proto}"
        }
        :8443, :8444 {
          tls /certificate/tls.crt /certificate/tls.key
          respond "the app speaks TLS"
        }
      socket: |
        while read -r line && [ ${#line} -gt 1 ]; do :; done
        printf 'HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n'
        read -r line && echo "the socket got $line"
  - apiVersion: v1
    kind: Pod
    metadata: {name: app, namespace: team, labels: {app: app}}
    spec:
      terminationGracePeriodSeconds: 1
      securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
      volumes:
        - {name: app, configMap: {name: app}}
        - {name: certificate, secret: {secretName: own-tls}}
      containers:
        - name: web
          image: localhost/caddy:e2e
          command: [caddy, run, --config=/app/Caddyfile]
          readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
          volumeMounts: [{name: app, mountPath: /app}, {name: certificate, mountPath: /certificate}]
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
        - name: socket
          image: localhost/caddy:e2e
          command: [busybox, nc, -ll, -p, "8081", -e, /bin/busybox, sh, /app/socket]
          volumeMounts: [{name: app, mountPath: /app}]
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
