# cloudflared's configuration as it is kept in a Flux repository.
tunnel: home
credentials-file: /etc/cloudflared/credentials.json
token: never-printed
protocol: quic
warp-routing:
  enabled: true
originRequest:
  connectTimeout: 1m30s
  http2Origin: true

ingress:
  - hostname: "${ZONE}"
    service: &gateway https://envoy.network.svc.cluster.local:443
    originRequest: &public
      originServerName: "external.${ZONE}"
  - hostname: git.${ZONE}
    service: ssh://git.code.svc:2222 # needs `cloudflared access`
  - hostname: nas.${ZONE}
    path: ^/share(/|$)
    service: https://${NAS_ADDRESS}:${NAS_PORT:=5001}
    originRequest: {noTLSVerify: yes, httpHostHeader: nas.lan, connectTimeout: 500ms}
  - hostname: wiki.${ZONE}
    service: http://wiki
  - hostname: "*.${ZONE}"
    service: *gateway
    originRequest:
      <<: *public
      http2Origin: false
  - hostname: old.${ZONE}
    service: http://old.apps.svc:8080
  - service: http_status:503
