image: {tag: e2e, pullPolicy: Never}
towonel: {apiURL: "http://hub.hub.svc:8080"}
credentials: {existingSecret: api-key}
tlsImage: localhost/caddy:e2e
