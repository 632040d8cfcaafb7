# The entries of both webhook configurations. `serve --webhook-url` and the chart each add a
# clientConfig, a failurePolicy where there is none, and a condition that skips the operator's writes.
validate:
  - name: sources.validate.towonel.io
    rules:
      - &services
        apiGroups: [""]
        apiVersions: [v1]
        resources: [services]
        operations: [CREATE, UPDATE]
      - &gateway-api
        apiGroups: [gateway.networking.k8s.io]
        apiVersions: ["*"]
        resources: [gateways, listenersets, httproutes, grpcroutes, tlsroutes, tcproutes, udproutes]
        operations: [CREATE, UPDATE]
      - apiGroups: [networking.k8s.io]
        apiVersions: [v1]
        resources: [ingresses, ingressclasses]
        operations: [CREATE, UPDATE]
    matchConditions:
      - &uses-towonel
        name: uses-towonel
        expression: >-
          [object, oldObject].exists(o, o != null && ((has(o.metadata.annotations)
          && o.metadata.annotations.exists(k, k.startsWith('towonel.io/')
          && !(k in ['towonel.io/status', 'towonel.io/generated-agent', 'towonel.io/address'])))
          || (has(o.spec) && has(o.spec.loadBalancerClass) && o.spec.loadBalancerClass.startsWith('towonel.io/'))))
      - &not-being-deleted
        name: not-being-deleted
        expression: "!has(object.metadata.deletionTimestamp)"
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5

  - name: resources.validate.towonel.io
    rules:
      - apiGroups: [towonel.io]
        apiVersions: [v1alpha1]
        resources: ["*"]
        operations: [CREATE, UPDATE]
    matchConditions: [*not-being-deleted]
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5

  # Auto-routes can make a route public, and a ListenerSet can take its name. Both deserve a warning, and neither is ours to block.
  - name: plain-routes.validate.towonel.io
    rules:
      - apiGroups: [gateway.networking.k8s.io]
        apiVersions: ["*"]
        resources: [httproutes, listenersets]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: does-not-use-towonel
        expression: >-
          ![object, oldObject].exists(o, o != null && has(o.metadata.annotations)
          && o.metadata.annotations.exists(k, k.startsWith('towonel.io/')
          && !(k in ['towonel.io/status', 'towonel.io/generated-agent', 'towonel.io/address'])))
      - *not-being-deleted
    failurePolicy: Ignore
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 2

  # Deleting one of these withdraws others' routes, which deserves a warning. It is never held up.
  - name: deletions.validate.towonel.io
    rules:
      - apiGroups: [towonel.io]
        apiVersions: [v1alpha1]
        resources: ["*"]
        operations: [DELETE]
      - apiGroups: [gateway.networking.k8s.io]
        apiVersions: ["*"]
        resources: [gateways, listenersets]
        operations: [DELETE]
      - apiGroups: [networking.k8s.io]
        apiVersions: [v1]
        resources: [ingressclasses]
        operations: [DELETE]
    matchConditions:
      - name: uses-towonel
        expression: >-
          request.resource.group == 'towonel.io' ? request.kind.kind.matches('(Tunnel|Server)$') :
          request.kind.kind == 'ListenerSet' ||
          (has(oldObject.metadata.annotations) && oldObject.metadata.annotations.exists(k, k.startsWith('towonel.io/')))
    failurePolicy: Ignore
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 2

mutate:
  - name: sources.mutate.towonel.io
    rules:
      - *services
      - *gateway-api
      - apiGroups: [networking.k8s.io]
        apiVersions: [v1]
        resources: [ingresses]
        operations: [CREATE, UPDATE]
    matchConditions: [*uses-towonel, *not-being-deleted]
    reinvocationPolicy: IfNeeded
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5

  - name: resources.mutate.towonel.io
    rules:
      - apiGroups: [towonel.io]
        apiVersions: [v1alpha1]
        resources: ["*"]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: is-a-tunnel
        expression: request.kind.kind.endsWith('Tunnel')
      - *not-being-deleted
    reinvocationPolicy: IfNeeded
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5
