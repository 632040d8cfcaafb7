# Made by `just generate` from src/api. Do not edit.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: towonelagents.towonel.io
spec:
  group: towonel.io
  names:
    kind: TowonelAgent
    plural: towonelagents
    shortNames:
    - twa
    singular: towonelagent
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.tunnelRef.name
      name: Tunnel
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          A TowonelAgent is a Deployment that dials out to a tunnel's edges. It serves
          every route of its tunnel, and may add routes of its own.
        properties:
          spec:
            description: What the agent should be.
            properties:
              connectivity:
                description: Lets edges reach the agent directly instead of through a relay.
                properties:
                  autodiscover:
                    description: >-
                      Advertise the node's addresses with a node port. Needs irohPort and
                      nodePort.create.
                    type: boolean
                  extraLocalAddrs:
                    description: More ip:port addresses to advertise.
                    items:
                      type: string
                    type: array
                  irohPort:
                    description: The UDP port that the agent listens on; 0 for any.
                    format: int32
                    maximum: 65535.0
                    type: integer
                  nodePort:
                    description: The NodePort Service for autodiscover.
                    properties:
                      create:
                        description: Create the Service.
                        type: boolean
                      name:
                        description: Its name; by default the agent's, followed by "-iroh".
                        type: string
                      port:
                        description: Its node port; by default Kubernetes picks one.
                        format: int32
                        maximum: 32767.0
                        minimum: 30000.0
                        type: integer
                    type: object
                type: object
              mode:
                default: Managed
                description: >-
                  With ObserveOnly, an object that names this agent in towonel.io/agent-ref
                  publishes nothing.
                enum:
                - Managed
                - ObserveOnly
                type: string
              relayUrl:
                description: Relay URLs, separated by commas, to use instead of the hub's.
                type: string
              services:
                description: Hostnames to publish. TLS is passed through to the origin.
                items:
                  properties:
                    dnsRecord:
                      description: false keeps the hostname out of DNS.
                      type: boolean
                    edgeTLSMode:
                      default: passthrough
                      description: >-
                        passthrough. Towonel no longer terminates TLS, and treats terminate as
                        passthrough.
                      type: string
                    hostname:
                      description: The public hostname. "*.example.com" covers one label.
                      type: string
                    origin:
                      description: host:port of a server that speaks TLS and holds the certificate.
                      type: string
                    proxyProtocol:
                      description: v2 (the default) sends the origin a PROXY header; none does not.
                      type: string
                  required:
                  - hostname
                  - origin
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - hostname
                x-kubernetes-list-type: map
              tcp:
                description: TCP ports to publish.
                items:
                  properties:
                    hostname:
                      description: Has no effect.
                      type: string
                    name:
                      description: >-
                        Names the entry on the hub; at most 64 bytes. The public port stays with the
                        name.
                      type: string
                    origin:
                      description: host:port to send the traffic to; only a host for a portRange.
                      type: string
                    preferredPort:
                      description: >-
                        The public port. The hub grants this one or none. When absent, the hub picks
                        one.
                      format: int32
                      type: integer
                    proxyProtocol:
                      description: v2 sends the origin a PROXY header; none (the default) does not.
                      type: string
                  required:
                  - name
                  - origin
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              tunnelRef:
                description: The TowonelTunnel that it serves.
                properties:
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: Its namespace; by default that of the object which refers to it.
                    type: string
                required:
                - name
                type: object
              udp:
                description: UDP ports to publish.
                items:
                  properties:
                    hostname:
                      description: Has no effect.
                      type: string
                    idleTimeoutSeconds:
                      description: "Seconds after which a silent flow is forgotten: 1 to 3600, by default 60."
                      format: int32
                      type: integer
                    name:
                      description: >-
                        Names the entry on the hub; at most 64 bytes. The public port stays with the
                        name.
                      type: string
                    origin:
                      description: host:port to send the traffic to; only a host for a portRange.
                      type: string
                    portRange:
                      description: Up to 512 public ports, each sent to the same number on the origin.
                      properties:
                        end:
                          description: The last port.
                          format: int32
                          type: integer
                        start:
                          description: The first port.
                          format: int32
                          type: integer
                      required:
                      - end
                      - start
                      type: object
                    preferredPort:
                      description: >-
                        The public port. The hub grants this one or none. When absent, the hub picks
                        one.
                      format: int32
                      type: integer
                  required:
                  - name
                  - origin
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              workload:
                description: The agent's pods.
                properties:
                  affinity:
                    description: The pod's affinity.
                    properties:
                      nodeAffinity:
                        description: Describes node affinity scheduling rules for the pod.
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the affinity
                              expressions specified by this field, but it may choose a node that violates one or
                              more of the expressions. The node that is most preferred is the one with the
                              greatest sum of weights, i.e. for each node that meets all of the scheduling
                              requirements (resource request, requiredDuringScheduling affinity expressions, etc.),
                              compute a sum by iterating through the elements of this field and adding "weight"
                              to the sum if the node matches the corresponding matchExpressions; the node(s)
                              with the highest sum are the most preferred.
                            items:
                              description: >-
                                An empty preferred scheduling term matches all objects with implicit weight 0
                                (i.e. it's a no-op). A null preferred scheduling term matches no objects (i.e. is
                                also a no-op).
                              properties:
                                preference:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchFields:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                  type: object
                                weight:
                                  format: int32
                                  type: integer
                              required:
                              - preference
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the affinity requirements specified by this field are not met at scheduling
                              time, the pod will not be scheduled onto the node. If the affinity requirements
                              specified by this field cease to be met at some point during pod execution (e.g.
                              due to an update), the system may or may not try to eventually evict the pod from
                              its node.
                            properties:
                              nodeSelectorTerms:
                                items:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchFields:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                  type: object
                                type: array
                            required:
                            - nodeSelectorTerms
                            type: object
                        type: object
                      podAffinity:
                        description: >-
                          Describes pod affinity scheduling rules (e.g. co-locate this pod in the same
                          node, zone, etc. as some other pod(s)).
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the affinity
                              expressions specified by this field, but it may choose a node that violates one or
                              more of the expressions. The node that is most preferred is the one with the
                              greatest sum of weights, i.e. for each node that meets all of the scheduling
                              requirements (resource request, requiredDuringScheduling affinity expressions, etc.),
                              compute a sum by iterating through the elements of this field and adding "weight"
                              to the sum if the node has pods which matches the corresponding podAffinityTerm;
                              the node(s) with the highest sum are the most preferred.
                            items:
                              description: >-
                                The weights of all of the matched WeightedPodAffinityTerm fields are added
                                per-node to find the most preferred node(s)
                              properties:
                                podAffinityTerm:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the affinity requirements specified by this field are not met at scheduling
                              time, the pod will not be scheduled onto the node. If the affinity requirements
                              specified by this field cease to be met at some point during pod execution (e.g.
                              due to a pod label update), the system may or may not try to eventually evict the
                              pod from its node. When there are multiple elements, the lists of nodes
                              corresponding to each podAffinityTerm are intersected, i.e. all terms must be satisfied.
                            items:
                              description: >-
                                Defines a set of pods (namely those matching the labelSelector relative to the
                                given namespace(s)) that this pod should be co-located (affinity) or not
                                co-located (anti-affinity) with, where co-located is defined as running on a node whose
                                value of the label with key <topologyKey> matches that of any node on which a pod
                                of the set of pods is running
                              properties:
                                labelSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                matchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                mismatchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                namespaceSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                topologyKey:
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                        type: object
                      podAntiAffinity:
                        description: >-
                          Describes pod anti-affinity scheduling rules (e.g. avoid putting this pod in
                          the same node, zone, etc. as some other pod(s)).
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the
                              anti-affinity expressions specified by this field, but it may choose a node that violates
                              one or more of the expressions. The node that is most preferred is the one with
                              the greatest sum of weights, i.e. for each node that meets all of the scheduling
                              requirements (resource request, requiredDuringScheduling anti-affinity expressions,
                              etc.), compute a sum by iterating through the elements of this field and adding
                              "weight" to the sum if the node has pods which matches the corresponding
                              podAffinityTerm; the node(s) with the highest sum are the most preferred.
                            items:
                              description: >-
                                The weights of all of the matched WeightedPodAffinityTerm fields are added
                                per-node to find the most preferred node(s)
                              properties:
                                podAffinityTerm:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the anti-affinity requirements specified by this field are not met at
                              scheduling time, the pod will not be scheduled onto the node. If the anti-affinity
                              requirements specified by this field cease to be met at some point during pod
                              execution (e.g. due to a pod label update), the system may or may not try to eventually
                              evict the pod from its node. When there are multiple elements, the lists of nodes
                              corresponding to each podAffinityTerm are intersected, i.e. all terms must be
                              satisfied.
                            items:
                              description: >-
                                Defines a set of pods (namely those matching the labelSelector relative to the
                                given namespace(s)) that this pod should be co-located (affinity) or not
                                co-located (anti-affinity) with, where co-located is defined as running on a node whose
                                value of the label with key <topologyKey> matches that of any node on which a pod
                                of the set of pods is running
                              properties:
                                labelSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                matchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                mismatchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                namespaceSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                topologyKey:
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                        type: object
                    type: object
                  disableUDPGSO:
                    description: Turns off UDP segmentation offload, which some pod networks drop.
                    type: boolean
                  disruptionBudget:
                    description: Makes a PodDisruptionBudget for the pods.
                    properties:
                      maxUnavailable:
                        x-kubernetes-int-or-string: true
                      minAvailable:
                        x-kubernetes-int-or-string: true
                    type: object
                  hostNetwork:
                    description: >-
                      Runs the pods in their node's network, one to a node. An old pod then stops
                      before its successor starts.
                    type: boolean
                  image:
                    description: The agent's image; by default the version that this operator pins.
                    type: string
                  imagePullSecrets:
                    description: The pod's image pull secrets.
                    items:
                      description: >-
                        LocalObjectReference contains enough information to let you locate the
                        referenced object inside the same namespace.
                      properties:
                        name:
                          description: "Name of the referent. This field is effectively required, but due to backwards compatibility is allowed to be empty. Instances of this type with an empty value here are almost certainly wrong. More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names"
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: The pod's node selector.
                    type: object
                  podAnnotations:
                    additionalProperties:
                      type: string
                    description: Annotations for the pods.
                    type: object
                  podLabels:
                    additionalProperties:
                      type: string
                    description: More labels for the pods.
                    type: object
                  podSecurityContext:
                    description: >-
                      Replaces the pod's default security context, which meets the restricted Pod
                      Security level.
                    properties:
                      appArmorProfile:
                        description: >-
                          appArmorProfile is the AppArmor options to use by the containers in this pod.
                          Note that this field cannot be set when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile loaded on the node that should be used.
                              The profile must be preconfigured on the node to work. Must match the loaded name
                              of the profile. Must be set if and only if type is "Localhost".
                            type: string
                          type:
                            description: |-
                              type indicates which kind of AppArmor profile will be applied. Valid options are:
                                Localhost - a profile pre-loaded on the node.
                                RuntimeDefault - the container runtime's default profile.
                                Unconfined - no AppArmor enforcement.
                            type: string
                        required:
                        - type
                        type: object
                      fsGroup:
                        description: |-
                          A special supplemental group that applies to all containers in a pod. Some volume types allow the Kubelet to change the ownership of that volume to be owned by the pod:

                          1. The owning GID will be the FSGroup 2. The setgid bit is set (new files created in the volume will be owned by FSGroup) 3. The permission bits are OR'd with rw-rw----

                          If unset, the Kubelet will not modify the ownership and permissions of any volume. Note that this field cannot be set when spec.os.name is windows.
                        format: int64
                        type: integer
                      fsGroupChangePolicy:
                        description: "fsGroupChangePolicy defines behavior of changing ownership and permission of the volume before being exposed inside Pod. This field will only apply to volume types which support fsGroup based ownership(and permissions). It will have no effect on ephemeral volume types such as: secret, configmaps and emptydir. Valid values are \"OnRootMismatch\" and \"Always\". If not specified, \"Always\" is used. Note that this field cannot be set when spec.os.name is windows."
                        type: string
                      runAsGroup:
                        description: >-
                          The GID to run the entrypoint of the container process. Uses runtime default if
                          unset. May also be set in SecurityContext.  If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence for
                          that container. Note that this field cannot be set when spec.os.name is windows.
                        format: int64
                        type: integer
                      runAsNonRoot:
                        description: >-
                          Indicates that the container must run as a non-root user. If true, the Kubelet
                          will validate the image at runtime to ensure that it does not run as UID 0 (root)
                          and fail to start the container if it does. If unset or false, no such
                          validation will be performed. May also be set in SecurityContext.  If set in both
                          SecurityContext and PodSecurityContext, the value specified in SecurityContext takes
                          precedence.
                        type: boolean
                      runAsUser:
                        description: >-
                          The UID to run the entrypoint of the container process. Defaults to user
                          specified in image metadata if unspecified. May also be set in SecurityContext.  If set
                          in both SecurityContext and PodSecurityContext, the value specified in
                          SecurityContext takes precedence for that container. Note that this field cannot be set
                          when spec.os.name is windows.
                        format: int64
                        type: integer
                      seLinuxChangePolicy:
                        description: |-
                          seLinuxChangePolicy defines how the container's SELinux label is applied to all volumes used by the Pod. It has no effect on nodes that do not support SELinux or to volumes does not support SELinux. Valid values are "MountOption" and "Recursive".

                          "Recursive" means relabeling of all files on all Pod volumes by the container runtime. This may be slow for large volumes, but allows mixing privileged and unprivileged Pods sharing the same volume on the same node.

                          "MountOption" mounts all eligible Pod volumes with `-o context` mount option. This requires all Pods that share the same volume to use the same SELinux label. It is not possible to share the same volume among privileged and unprivileged Pods. Eligible volumes are in-tree FibreChannel and iSCSI volumes, and all CSI volumes whose CSI driver announces SELinux support by setting spec.seLinuxMount: true in their CSIDriver instance. Other volumes are always re-labelled recursively. "MountOption" value is allowed only when SELinuxMount feature gate is enabled.

                          If not specified and SELinuxMount feature gate is enabled, "MountOption" is used. If not specified and SELinuxMount feature gate is disabled, "MountOption" is used for ReadWriteOncePod volumes and "Recursive" for all other volumes.

                          This field affects only Pods that have SELinux label set, either in PodSecurityContext or in SecurityContext of all containers.

                          All Pods that use the same volume should use the same seLinuxChangePolicy, otherwise some pods can get stuck in ContainerCreating state. Note that this field cannot be set when spec.os.name is windows.
                        type: string
                      seLinuxOptions:
                        description: >-
                          The SELinux context to be applied to all containers. If unspecified, the
                          container runtime will allocate a random SELinux context for each container.  May also
                          be set in SecurityContext.  If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence for that container.
                          Note that this field cannot be set when spec.os.name is windows.
                        properties:
                          level:
                            description: Level is SELinux level label that applies to the container.
                            type: string
                          role:
                            description: Role is a SELinux role label that applies to the container.
                            type: string
                          type:
                            description: Type is a SELinux type label that applies to the container.
                            type: string
                          user:
                            description: User is a SELinux user label that applies to the container.
                            type: string
                        type: object
                      seccompProfile:
                        description: >-
                          The seccomp options to use by the containers in this pod. Note that this field
                          cannot be set when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile defined in a file on the node should be
                              used. The profile must be preconfigured on the node to work. Must be a descending
                              path, relative to the kubelet's configured seccomp profile location. Must be set
                              if type is "Localhost". Must NOT be set for any other type.
                            type: string
                          type:
                            description: |-
                              type indicates which kind of seccomp profile will be applied. Valid options are:

                              Localhost - a profile defined in a file on the node should be used. RuntimeDefault - the container runtime default profile should be used. Unconfined - no profile should be applied.
                            type: string
                        required:
                        - type
                        type: object
                      supplementalGroups:
                        description: >-
                          A list of groups applied to the first process run in each container, in
                          addition to the container's primary GID and fsGroup (if specified).  If the
                          SupplementalGroupsPolicy feature is enabled, the supplementalGroupsPolicy field determines
                          whether these are in addition to or instead of any group memberships defined in the
                          container image. If unspecified, no additional groups are added, though group
                          memberships defined in the container image may still be used, depending on the
                          supplementalGroupsPolicy field. Note that this field cannot be set when spec.os.name
                          is windows.
                        items:
                          format: int64
                          type: integer
                        type: array
                      supplementalGroupsPolicy:
                        description: >-
                          Defines how supplemental groups of the first container processes are
                          calculated. Valid values are "Merge" and "Strict". If not specified, "Merge" is used.
                          (Alpha) Using the field requires the SupplementalGroupsPolicy feature gate to be
                          enabled and the container runtime must implement support for this feature. Note that
                          this field cannot be set when spec.os.name is windows.
                        type: string
                      sysctls:
                        description: >-
                          Sysctls hold a list of namespaced sysctls used for the pod. Pods with
                          unsupported sysctls (by the container runtime) might fail to launch. Note that this field
                          cannot be set when spec.os.name is windows.
                        items:
                          description: Sysctl defines a kernel parameter to be set
                          properties:
                            name:
                              description: Name of a property to set
                              type: string
                            value:
                              description: Value of a property to set
                              type: string
                          required:
                          - name
                          - value
                          type: object
                        type: array
                      windowsOptions:
                        description: >-
                          The Windows specific settings applied to all containers. If unspecified, the
                          options within a container's SecurityContext will be used. If set in both
                          SecurityContext and PodSecurityContext, the value specified in SecurityContext takes
                          precedence. Note that this field cannot be set when spec.os.name is linux.
                        properties:
                          gmsaCredentialSpec:
                            description: >-
                              GMSACredentialSpec is where the GMSA admission webhook
                              (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the GMSA credential spec named
                              by the GMSACredentialSpecName field.
                            type: string
                          gmsaCredentialSpecName:
                            description: GMSACredentialSpecName is the name of the GMSA credential spec to use.
                            type: string
                          hostProcess:
                            description: >-
                              HostProcess determines if a container should be run as a 'Host Process'
                              container. All of a Pod's containers must have the same effective HostProcess value (it
                              is not allowed to have a mix of HostProcess containers and non-HostProcess
                              containers). In addition, if HostProcess is true then HostNetwork must also be set to
                              true.
                            type: boolean
                          runAsUserName:
                            description: >-
                              The UserName in Windows to run the entrypoint of the container process.
                              Defaults to the user specified in image metadata if unspecified. May also be set in
                              PodSecurityContext. If set in both SecurityContext and PodSecurityContext, the value
                              specified in SecurityContext takes precedence.
                            type: string
                        type: object
                    type: object
                  priorityClassName:
                    description: The pod's priority class.
                    type: string
                  replicas:
                    description: >-
                      The number of pods. Without it there is one at first, and an autoscaler may
                      change that.
                    format: int32
                    type: integer
                  resources:
                    description: >-
                      The container's resources. Memory defaults to a request of 128Mi and a limit of
                      512Mi.
                    properties:
                      claims:
                        description: |-
                          Claims lists the names of resources, defined in spec.resourceClaims, that are used by this container.

                          This is an alpha field and requires enabling the DynamicResourceAllocation feature gate.

                          This field is immutable. It can only be set for containers.
                        items:
                          description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                          properties:
                            name:
                              description: >-
                                Name must match the name of one entry in pod.spec.resourceClaims of the Pod
                                where this field is used. It makes that resource available inside a container.
                              type: string
                            request:
                              description: >-
                                Request is the name chosen for a request in the referenced claim. If empty,
                                everything from the claim is made available, otherwise only the result of this
                                request.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                      limits:
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                        description: "Limits describes the maximum amount of compute resources allowed. More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/"
                        type: object
                      requests:
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                        description: "Requests describes the minimum amount of compute resources required. If Requests is omitted for a container, it defaults to Limits if that is explicitly specified, otherwise to an implementation-defined value. Requests cannot exceed Limits. More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/"
                        type: object
                    type: object
                  securityContext:
                    description: Replaces the container's default security context.
                    properties:
                      allowPrivilegeEscalation:
                        description: "AllowPrivilegeEscalation controls whether a process can gain more privileges than its parent process. This bool directly controls if the no_new_privs flag will be set on the container process. AllowPrivilegeEscalation is true always when the container is: 1) run as Privileged 2) has CAP_SYS_ADMIN Note that this field cannot be set when spec.os.name is windows."
                        type: boolean
                      appArmorProfile:
                        description: >-
                          appArmorProfile is the AppArmor options to use by this container. If set, this
                          profile overrides the pod's appArmorProfile. Note that this field cannot be set
                          when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile loaded on the node that should be used.
                              The profile must be preconfigured on the node to work. Must match the loaded name
                              of the profile. Must be set if and only if type is "Localhost".
                            type: string
                          type:
                            description: |-
                              type indicates which kind of AppArmor profile will be applied. Valid options are:
                                Localhost - a profile pre-loaded on the node.
                                RuntimeDefault - the container runtime's default profile.
                                Unconfined - no AppArmor enforcement.
                            type: string
                        required:
                        - type
                        type: object
                      capabilities:
                        description: >-
                          The capabilities to add/drop when running containers. Defaults to the default
                          set of capabilities granted by the container runtime. Note that this field cannot
                          be set when spec.os.name is windows.
                        properties:
                          add:
                            description: Added capabilities
                            items:
                              type: string
                            type: array
                          drop:
                            description: Removed capabilities
                            items:
                              type: string
                            type: array
                        type: object
                      privileged:
                        description: >-
                          Run container in privileged mode. Processes in privileged containers are
                          essentially equivalent to root on the host. Defaults to false. Note that this field
                          cannot be set when spec.os.name is windows.
                        type: boolean
                      procMount:
                        description: >-
                          procMount denotes the type of proc mount to use for the containers. The default
                          value is Default which uses the container runtime defaults for readonly paths
                          and masked paths. This requires the ProcMountType feature flag to be enabled. Note
                          that this field cannot be set when spec.os.name is windows.
                        type: string
                      readOnlyRootFilesystem:
                        description: >-
                          Whether this container has a read-only root filesystem. Default is false. Note
                          that this field cannot be set when spec.os.name is windows.
                        type: boolean
                      runAsGroup:
                        description: >-
                          The GID to run the entrypoint of the container process. Uses runtime default if
                          unset. May also be set in PodSecurityContext.  If set in both SecurityContext
                          and PodSecurityContext, the value specified in SecurityContext takes precedence.
                          Note that this field cannot be set when spec.os.name is windows.
                        format: int64
                        type: integer
                      runAsNonRoot:
                        description: >-
                          Indicates that the container must run as a non-root user. If true, the Kubelet
                          will validate the image at runtime to ensure that it does not run as UID 0 (root)
                          and fail to start the container if it does. If unset or false, no such
                          validation will be performed. May also be set in PodSecurityContext.  If set in both
                          SecurityContext and PodSecurityContext, the value specified in SecurityContext takes
                          precedence.
                        type: boolean
                      runAsUser:
                        description: >-
                          The UID to run the entrypoint of the container process. Defaults to user
                          specified in image metadata if unspecified. May also be set in PodSecurityContext.  If
                          set in both SecurityContext and PodSecurityContext, the value specified in
                          SecurityContext takes precedence. Note that this field cannot be set when spec.os.name
                          is windows.
                        format: int64
                        type: integer
                      seLinuxOptions:
                        description: >-
                          The SELinux context to be applied to the container. If unspecified, the
                          container runtime will allocate a random SELinux context for each container.  May also
                          be set in PodSecurityContext.  If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence. Note that this field
                          cannot be set when spec.os.name is windows.
                        properties:
                          level:
                            description: Level is SELinux level label that applies to the container.
                            type: string
                          role:
                            description: Role is a SELinux role label that applies to the container.
                            type: string
                          type:
                            description: Type is a SELinux type label that applies to the container.
                            type: string
                          user:
                            description: User is a SELinux user label that applies to the container.
                            type: string
                        type: object
                      seccompProfile:
                        description: >-
                          The seccomp options to use by this container. If seccomp options are provided
                          at both the pod & container level, the container options override the pod options.
                          Note that this field cannot be set when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile defined in a file on the node should be
                              used. The profile must be preconfigured on the node to work. Must be a descending
                              path, relative to the kubelet's configured seccomp profile location. Must be set
                              if type is "Localhost". Must NOT be set for any other type.
                            type: string
                          type:
                            description: |-
                              type indicates which kind of seccomp profile will be applied. Valid options are:

                              Localhost - a profile defined in a file on the node should be used. RuntimeDefault - the container runtime default profile should be used. Unconfined - no profile should be applied.
                            type: string
                        required:
                        - type
                        type: object
                      windowsOptions:
                        description: >-
                          The Windows specific settings applied to all containers. If unspecified, the
                          options from the PodSecurityContext will be used. If set in both SecurityContext
                          and PodSecurityContext, the value specified in SecurityContext takes precedence.
                          Note that this field cannot be set when spec.os.name is linux.
                        properties:
                          gmsaCredentialSpec:
                            description: >-
                              GMSACredentialSpec is where the GMSA admission webhook
                              (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the GMSA credential spec named
                              by the GMSACredentialSpecName field.
                            type: string
                          gmsaCredentialSpecName:
                            description: GMSACredentialSpecName is the name of the GMSA credential spec to use.
                            type: string
                          hostProcess:
                            description: >-
                              HostProcess determines if a container should be run as a 'Host Process'
                              container. All of a Pod's containers must have the same effective HostProcess value (it
                              is not allowed to have a mix of HostProcess containers and non-HostProcess
                              containers). In addition, if HostProcess is true then HostNetwork must also be set to
                              true.
                            type: boolean
                          runAsUserName:
                            description: >-
                              The UserName in Windows to run the entrypoint of the container process.
                              Defaults to the user specified in image metadata if unspecified. May also be set in
                              PodSecurityContext. If set in both SecurityContext and PodSecurityContext, the value
                              specified in SecurityContext takes precedence.
                            type: string
                        type: object
                    type: object
                  tolerations:
                    description: The pod's tolerations.
                    items:
                      description: >-
                        The pod this Toleration is attached to tolerates any taint that matches the
                        triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: >-
                            Effect indicates the taint effect to match. Empty means match all taint
                            effects. When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: >-
                            Key is the taint key that the toleration applies to. Empty means match all
                            taint keys. If the key is empty, operator must be Exists; this combination means to
                            match all values and all keys.
                          type: string
                        operator:
                          description: >-
                            Operator represents a key's relationship to the value. Valid operators are
                            Exists and Equal. Defaults to Equal. Exists is equivalent to wildcard for value, so
                            that a pod can tolerate all taints of a particular category.
                          type: string
                        tolerationSeconds:
                          description: >-
                            TolerationSeconds represents the period of time the toleration (which must be
                            of effect NoExecute, otherwise this field is ignored) tolerates the taint. By
                            default, it is not set, which means tolerate the taint forever (do not evict). Zero
                            and negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: >-
                            Value is the taint value the toleration matches to. If the operator is Exists,
                            the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    type: array
                  topologySpreadConstraints:
                    description: How the pods spread. A constraint with no labelSelector selects these pods.
                    items:
                      description: >-
                        TopologySpreadConstraint specifies how to spread matching pods among the given
                        topology.
                      properties:
                        labelSelector:
                          description: >-
                            LabelSelector is used to find matching pods. Pods that match this label
                            selector are counted to determine the number of pods in their corresponding topology
                            domain.
                          properties:
                            matchExpressions:
                              description: >-
                                matchExpressions is a list of label selector requirements. The requirements are
                                ANDed.
                              items:
                                description: >-
                                  A label selector requirement is a selector that contains values, a key, and an
                                  operator that relates the key and values.
                                properties:
                                  key:
                                    type: string
                                  operator:
                                    type: string
                                  values:
                                    items:
                                      type: string
                                    type: array
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: >-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the
                                matchLabels map is equivalent to an element of matchExpressions, whose key field is
                                "key", the operator is "In", and the values array contains only "value". The
                                requirements are ANDed.
                              type: object
                          type: object
                        matchLabelKeys:
                          description: |-
                            MatchLabelKeys is a set of pod label keys to select the pods over which spreading will be calculated. The keys are used to lookup values from the incoming pod labels, those key-value labels are ANDed with labelSelector to select the group of existing pods over which spreading will be calculated for the incoming pod. The same key is forbidden to exist in both MatchLabelKeys and LabelSelector. MatchLabelKeys cannot be set when LabelSelector isn't set. Keys that don't exist in the incoming pod labels will be ignored. A null or empty list means only match against labelSelector.

                            This is a beta field and requires the MatchLabelKeysInPodTopologySpread feature gate to be enabled (enabled by default).
                          items:
                            type: string
                          type: array
                        maxSkew:
                          description: "MaxSkew describes the degree to which pods may be unevenly distributed. When `whenUnsatisfiable=DoNotSchedule`, it is the maximum permitted difference between the number of matching pods in the target topology and the global minimum. The global minimum is the minimum number of matching pods in an eligible domain or zero if the number of eligible domains is less than MinDomains. For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same labelSelector spread as 2/2/1: In this case, the global minimum is 1. | zone1 | zone2 | zone3 | |  P P  |  P P  |   P   | - if MaxSkew is 1, incoming pod can only be scheduled to zone3 to become 2/2/2; scheduling it onto zone1(zone2) would make the ActualSkew(3-1) on zone1(zone2) violate MaxSkew(1). - if MaxSkew is 2, incoming pod can be scheduled onto any zone. When `whenUnsatisfiable=ScheduleAnyway`, it is used to give higher precedence to topologies that satisfy it. It's a required field. Default value is 1 and 0 is not allowed."
                          format: int32
                          type: integer
                        minDomains:
                          description: |-
                            MinDomains indicates a minimum number of eligible domains. When the number of eligible domains with matching topology keys is less than minDomains, Pod Topology Spread treats "global minimum" as 0, and then the calculation of Skew is performed. And when the number of eligible domains with matching topology keys equals or greater than minDomains, this value has no effect on scheduling. As a result, when the number of eligible domains is less than minDomains, scheduler won't schedule more than maxSkew Pods to those domains. If value is nil, the constraint behaves as if MinDomains is equal to 1. Valid values are integers greater than 0. When value is not nil, WhenUnsatisfiable must be DoNotSchedule.

                            For example, in a 3-zone cluster, MaxSkew is set to 2, MinDomains is set to 5 and pods with the same labelSelector spread as 2/2/2: | zone1 | zone2 | zone3 | |  P P  |  P P  |  P P  | The number of domains is less than 5(MinDomains), so "global minimum" is treated as 0. In this situation, new pod with the same labelSelector cannot be scheduled, because computed skew will be 3(3 - 0) if new Pod is scheduled to any of the three zones, it will violate MaxSkew.
                          format: int32
                          type: integer
                        nodeAffinityPolicy:
                          description: |-
                            NodeAffinityPolicy indicates how we will treat Pod's nodeAffinity/nodeSelector when calculating pod topology spread skew. Options are: - Honor: only nodes matching nodeAffinity/nodeSelector are included in the calculations. - Ignore: nodeAffinity/nodeSelector are ignored. All nodes are included in the calculations.

                            If this value is nil, the behavior is equivalent to the Honor policy.
                          type: string
                        nodeTaintsPolicy:
                          description: |-
                            NodeTaintsPolicy indicates how we will treat node taints when calculating pod topology spread skew. Options are: - Honor: nodes without taints, along with tainted nodes for which the incoming pod has a toleration, are included. - Ignore: node taints are ignored. All nodes are included.

                            If this value is nil, the behavior is equivalent to the Ignore policy.
                          type: string
                        topologyKey:
                          description: >-
                            TopologyKey is the key of node labels. Nodes that have a label with this key
                            and identical values are considered to be in the same topology. We consider each
                            <key, value> as a "bucket", and try to put balanced number of pods into each
                            bucket. We define a domain as a particular instance of a topology. Also, we define an
                            eligible domain as a domain whose nodes meet the requirements of
                            nodeAffinityPolicy and nodeTaintsPolicy. e.g. If TopologyKey is "kubernetes.io/hostname", each
                            Node is a domain of that topology. And, if TopologyKey is
                            "topology.kubernetes.io/zone", each zone is a domain of that topology. It's a required field.
                          type: string
                        whenUnsatisfiable:
                          description: |-
                            WhenUnsatisfiable indicates how to deal with a pod if it doesn't satisfy the spread constraint. - DoNotSchedule (default) tells the scheduler not to schedule it. - ScheduleAnyway tells the scheduler to schedule the pod in any location,
                              but giving higher precedence to topologies that would help reduce the
                              skew.
                            A constraint is considered "Unsatisfiable" for an incoming pod if and only if every possible node assignment for that pod would violate "MaxSkew" on some topology. For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same labelSelector spread as 3/1/1: | zone1 | zone2 | zone3 | | P P P |   P   |   P   | If WhenUnsatisfiable is set to DoNotSchedule, incoming pod can only be scheduled to zone2(zone3) to become 3/2/1(3/1/2) as ActualSkew(2-1) on zone2(zone3) satisfies MaxSkew(1). In other words, the cluster can still be imbalanced, but scheduler won't make it *more* imbalanced. It's a required field.
                          type: string
                      required:
                      - maxSkew
                      - topologyKey
                      - whenUnsatisfiable
                      type: object
                    type: array
                type: object
            required:
            - tunnelRef
            type: object
          status:
            default:
              observedGeneration: -1
            description: What the operator last saw and did.
            properties:
              conditions:
                description: What works and what does not, with the fix.
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedConfigHash:
                description: The hash of the configuration that its Deployment was last given.
                type: string
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
              phase:
                description: Ready when the token, the configuration, the ports and the pods all are.
                enum:
                - Pending
                - WaitingForTunnel
                - Ready
                type: string
              renderedSecretRef:
                description: The Secret from which its pods read the token.
                properties:
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: Its namespace; by default that of the object which refers to it.
                    type: string
                required:
                - name
                type: object
            type: object
        title: TowonelAgent
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: towoneltunnels.towonel.io
spec:
  group: towonel.io
  names:
    categories:
    - tunnels
    kind: TowonelTunnel
    plural: towoneltunnels
    shortNames:
    - twt
    singular: towoneltunnel
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.region
      name: Region
      type: string
    - jsonPath: .status.inviteId
      name: InviteID
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Serving")].status
      name: Serving
      type: string
    - jsonPath: .status.summary
      name: Routes
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: "A TowonelTunnel is one invite on a Towonel hub: the hostnames and public ports that its agents may serve."
        properties:
          spec:
            description: What the tunnel should be.
            properties:
              apiKeySecretRef:
                description: >-
                  The Secret, in this namespace, that holds the hub's API key. Without it the
                  operator's own key is used.
                properties:
                  key:
                    description: The key in the Secret; "token" when empty.
                    type: string
                  name:
                    description: The Secret's name.
                    type: string
                required:
                - name
                type: object
              default:
                description: >-
                  Takes the new sources that name no tunnel, when several tunnels would admit
                  them.
                type: boolean
              defaultAgent:
                description: Settings for the agent that the operator generates.
                properties:
                  connectivity:
                    description: Lets edges reach the agent directly instead of through a relay.
                    properties:
                      autodiscover:
                        description: >-
                          Advertise the node's addresses with a node port. Needs irohPort and
                          nodePort.create.
                        type: boolean
                      extraLocalAddrs:
                        description: More ip:port addresses to advertise.
                        items:
                          type: string
                        type: array
                      irohPort:
                        description: The UDP port that the agent listens on; 0 for any.
                        format: int32
                        maximum: 65535.0
                        type: integer
                      nodePort:
                        description: The NodePort Service for autodiscover.
                        properties:
                          create:
                            description: Create the Service.
                            type: boolean
                          name:
                            description: Its name; by default the agent's, followed by "-iroh".
                            type: string
                          port:
                            description: Its node port; by default Kubernetes picks one.
                            format: int32
                            maximum: 32767.0
                            minimum: 30000.0
                            type: integer
                        type: object
                    type: object
                  relayUrl:
                    description: Relay URLs, separated by commas, to use instead of the hub's.
                    type: string
                  workload:
                    description: The agent's pods.
                    properties:
                      affinity:
                        description: The pod's affinity.
                        properties:
                          nodeAffinity:
                            description: Describes node affinity scheduling rules for the pod.
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    preference:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchFields:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                      type: object
                                    weight:
                                      format: int32
                                      type: integer
                                  required:
                                  - preference
                                  - weight
                                  type: object
                                type: array
                              requiredDuringSchedulingIgnoredDuringExecution:
                                properties:
                                  nodeSelectorTerms:
                                    items:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchFields:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                      type: object
                                    type: array
                                required:
                                - nodeSelectorTerms
                                type: object
                            type: object
                          podAffinity:
                            description: >-
                              Describes pod affinity scheduling rules (e.g. co-locate this pod in the same
                              node, zone, etc. as some other pod(s)).
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    podAffinityTerm:
                                      properties:
                                        labelSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                        matchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                        mismatchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                        namespaceSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                        namespaces:
                                          items:
                                            type: string
                                          type: array
                                        topologyKey:
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    weight:
                                      format: int32
                                      type: integer
                                  required:
                                  - podAffinityTerm
                                  - weight
                                  type: object
                                type: array
                              requiredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                type: array
                            type: object
                          podAntiAffinity:
                            description: >-
                              Describes pod anti-affinity scheduling rules (e.g. avoid putting this pod in
                              the same node, zone, etc. as some other pod(s)).
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    podAffinityTerm:
                                      properties:
                                        labelSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                        matchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                        mismatchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                        namespaceSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                        namespaces:
                                          items:
                                            type: string
                                          type: array
                                        topologyKey:
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    weight:
                                      format: int32
                                      type: integer
                                  required:
                                  - podAffinityTerm
                                  - weight
                                  type: object
                                type: array
                              requiredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                type: array
                            type: object
                        type: object
                      disableUDPGSO:
                        description: Turns off UDP segmentation offload, which some pod networks drop.
                        type: boolean
                      disruptionBudget:
                        description: Makes a PodDisruptionBudget for the pods.
                        properties:
                          maxUnavailable:
                            x-kubernetes-int-or-string: true
                          minAvailable:
                            x-kubernetes-int-or-string: true
                        type: object
                      hostNetwork:
                        description: >-
                          Runs the pods in their node's network, one to a node. An old pod then stops
                          before its successor starts.
                        type: boolean
                      image:
                        description: The agent's image; by default the version that this operator pins.
                        type: string
                      imagePullSecrets:
                        description: The pod's image pull secrets.
                        items:
                          description: >-
                            LocalObjectReference contains enough information to let you locate the
                            referenced object inside the same namespace.
                          properties:
                            name:
                              description: "Name of the referent. This field is effectively required, but due to backwards compatibility is allowed to be empty. Instances of this type with an empty value here are almost certainly wrong. More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names"
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                      nodeSelector:
                        additionalProperties:
                          type: string
                        description: The pod's node selector.
                        type: object
                      podAnnotations:
                        additionalProperties:
                          type: string
                        description: Annotations for the pods.
                        type: object
                      podLabels:
                        additionalProperties:
                          type: string
                        description: More labels for the pods.
                        type: object
                      podSecurityContext:
                        description: >-
                          Replaces the pod's default security context, which meets the restricted Pod
                          Security level.
                        properties:
                          appArmorProfile:
                            description: >-
                              appArmorProfile is the AppArmor options to use by the containers in this pod.
                              Note that this field cannot be set when spec.os.name is windows.
                            properties:
                              localhostProfile:
                                type: string
                              type:
                                type: string
                            required:
                            - type
                            type: object
                          fsGroup:
                            description: |-
                              A special supplemental group that applies to all containers in a pod. Some volume types allow the Kubelet to change the ownership of that volume to be owned by the pod:

                              1. The owning GID will be the FSGroup 2. The setgid bit is set (new files created in the volume will be owned by FSGroup) 3. The permission bits are OR'd with rw-rw----

                              If unset, the Kubelet will not modify the ownership and permissions of any volume. Note that this field cannot be set when spec.os.name is windows.
                            format: int64
                            type: integer
                          fsGroupChangePolicy:
                            description: "fsGroupChangePolicy defines behavior of changing ownership and permission of the volume before being exposed inside Pod. This field will only apply to volume types which support fsGroup based ownership(and permissions). It will have no effect on ephemeral volume types such as: secret, configmaps and emptydir. Valid values are \"OnRootMismatch\" and \"Always\". If not specified, \"Always\" is used. Note that this field cannot be set when spec.os.name is windows."
                            type: string
                          runAsGroup:
                            description: >-
                              The GID to run the entrypoint of the container process. Uses runtime default if
                              unset. May also be set in SecurityContext.  If set in both SecurityContext and
                              PodSecurityContext, the value specified in SecurityContext takes precedence for
                              that container. Note that this field cannot be set when spec.os.name is windows.
                            format: int64
                            type: integer
                          runAsNonRoot:
                            description: >-
                              Indicates that the container must run as a non-root user. If true, the Kubelet
                              will validate the image at runtime to ensure that it does not run as UID 0 (root)
                              and fail to start the container if it does. If unset or false, no such
                              validation will be performed. May also be set in SecurityContext.  If set in both
                              SecurityContext and PodSecurityContext, the value specified in SecurityContext takes
                              precedence.
                            type: boolean
                          runAsUser:
                            description: >-
                              The UID to run the entrypoint of the container process. Defaults to user
                              specified in image metadata if unspecified. May also be set in SecurityContext.  If set
                              in both SecurityContext and PodSecurityContext, the value specified in
                              SecurityContext takes precedence for that container. Note that this field cannot be set
                              when spec.os.name is windows.
                            format: int64
                            type: integer
                          seLinuxChangePolicy:
                            description: |-
                              seLinuxChangePolicy defines how the container's SELinux label is applied to all volumes used by the Pod. It has no effect on nodes that do not support SELinux or to volumes does not support SELinux. Valid values are "MountOption" and "Recursive".

                              "Recursive" means relabeling of all files on all Pod volumes by the container runtime. This may be slow for large volumes, but allows mixing privileged and unprivileged Pods sharing the same volume on the same node.

                              "MountOption" mounts all eligible Pod volumes with `-o context` mount option. This requires all Pods that share the same volume to use the same SELinux label. It is not possible to share the same volume among privileged and unprivileged Pods. Eligible volumes are in-tree FibreChannel and iSCSI volumes, and all CSI volumes whose CSI driver announces SELinux support by setting spec.seLinuxMount: true in their CSIDriver instance. Other volumes are always re-labelled recursively. "MountOption" value is allowed only when SELinuxMount feature gate is enabled.

                              If not specified and SELinuxMount feature gate is enabled, "MountOption" is used. If not specified and SELinuxMount feature gate is disabled, "MountOption" is used for ReadWriteOncePod volumes and "Recursive" for all other volumes.

                              This field affects only Pods that have SELinux label set, either in PodSecurityContext or in SecurityContext of all containers.

                              All Pods that use the same volume should use the same seLinuxChangePolicy, otherwise some pods can get stuck in ContainerCreating state. Note that this field cannot be set when spec.os.name is windows.
                            type: string
                          seLinuxOptions:
                            description: >-
                              The SELinux context to be applied to all containers. If unspecified, the
                              container runtime will allocate a random SELinux context for each container.  May also
                              be set in SecurityContext.  If set in both SecurityContext and
                              PodSecurityContext, the value specified in SecurityContext takes precedence for that container.
                              Note that this field cannot be set when spec.os.name is windows.
                            properties:
                              level:
                                type: string
                              role:
                                type: string
                              type:
                                type: string
                              user:
                                type: string
                            type: object
                          seccompProfile:
                            description: >-
                              The seccomp options to use by the containers in this pod. Note that this field
                              cannot be set when spec.os.name is windows.
                            properties:
                              localhostProfile:
                                type: string
                              type:
                                type: string
                            required:
                            - type
                            type: object
                          supplementalGroups:
                            description: >-
                              A list of groups applied to the first process run in each container, in
                              addition to the container's primary GID and fsGroup (if specified).  If the
                              SupplementalGroupsPolicy feature is enabled, the supplementalGroupsPolicy field determines
                              whether these are in addition to or instead of any group memberships defined in the
                              container image. If unspecified, no additional groups are added, though group
                              memberships defined in the container image may still be used, depending on the
                              supplementalGroupsPolicy field. Note that this field cannot be set when spec.os.name
                              is windows.
                            items:
                              format: int64
                              type: integer
                            type: array
                          supplementalGroupsPolicy:
                            description: >-
                              Defines how supplemental groups of the first container processes are
                              calculated. Valid values are "Merge" and "Strict". If not specified, "Merge" is used.
                              (Alpha) Using the field requires the SupplementalGroupsPolicy feature gate to be
                              enabled and the container runtime must implement support for this feature. Note that
                              this field cannot be set when spec.os.name is windows.
                            type: string
                          sysctls:
                            description: >-
                              Sysctls hold a list of namespaced sysctls used for the pod. Pods with
                              unsupported sysctls (by the container runtime) might fail to launch. Note that this field
                              cannot be set when spec.os.name is windows.
                            items:
                              description: Sysctl defines a kernel parameter to be set
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            type: array
                          windowsOptions:
                            description: >-
                              The Windows specific settings applied to all containers. If unspecified, the
                              options within a container's SecurityContext will be used. If set in both
                              SecurityContext and PodSecurityContext, the value specified in SecurityContext takes
                              precedence. Note that this field cannot be set when spec.os.name is linux.
                            properties:
                              gmsaCredentialSpec:
                                type: string
                              gmsaCredentialSpecName:
                                type: string
                              hostProcess:
                                type: boolean
                              runAsUserName:
                                type: string
                            type: object
                        type: object
                      priorityClassName:
                        description: The pod's priority class.
                        type: string
                      replicas:
                        description: >-
                          The number of pods. Without it there is one at first, and an autoscaler may
                          change that.
                        format: int32
                        type: integer
                      resources:
                        description: >-
                          The container's resources. Memory defaults to a request of 128Mi and a limit of
                          512Mi.
                        properties:
                          claims:
                            description: |-
                              Claims lists the names of resources, defined in spec.resourceClaims, that are used by this container.

                              This is an alpha field and requires enabling the DynamicResourceAllocation feature gate.

                              This field is immutable. It can only be set for containers.
                            items:
                              description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                              properties:
                                name:
                                  type: string
                                request:
                                  type: string
                              required:
                              - name
                              type: object
                            type: array
                          limits:
                            additionalProperties:
                              x-kubernetes-int-or-string: true
                            description: "Limits describes the maximum amount of compute resources allowed. More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/"
                            type: object
                          requests:
                            additionalProperties:
                              x-kubernetes-int-or-string: true
                            description: "Requests describes the minimum amount of compute resources required. If Requests is omitted for a container, it defaults to Limits if that is explicitly specified, otherwise to an implementation-defined value. Requests cannot exceed Limits. More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/"
                            type: object
                        type: object
                      securityContext:
                        description: Replaces the container's default security context.
                        properties:
                          allowPrivilegeEscalation:
                            description: "AllowPrivilegeEscalation controls whether a process can gain more privileges than its parent process. This bool directly controls if the no_new_privs flag will be set on the container process. AllowPrivilegeEscalation is true always when the container is: 1) run as Privileged 2) has CAP_SYS_ADMIN Note that this field cannot be set when spec.os.name is windows."
                            type: boolean
                          appArmorProfile:
                            description: >-
                              appArmorProfile is the AppArmor options to use by this container. If set, this
                              profile overrides the pod's appArmorProfile. Note that this field cannot be set
                              when spec.os.name is windows.
                            properties:
                              localhostProfile:
                                type: string
                              type:
                                type: string
                            required:
                            - type
                            type: object
                          capabilities:
                            description: >-
                              The capabilities to add/drop when running containers. Defaults to the default
                              set of capabilities granted by the container runtime. Note that this field cannot
                              be set when spec.os.name is windows.
                            properties:
                              add:
                                items:
                                  type: string
                                type: array
                              drop:
                                items:
                                  type: string
                                type: array
                            type: object
                          privileged:
                            description: >-
                              Run container in privileged mode. Processes in privileged containers are
                              essentially equivalent to root on the host. Defaults to false. Note that this field
                              cannot be set when spec.os.name is windows.
                            type: boolean
                          procMount:
                            description: >-
                              procMount denotes the type of proc mount to use for the containers. The default
                              value is Default which uses the container runtime defaults for readonly paths
                              and masked paths. This requires the ProcMountType feature flag to be enabled. Note
                              that this field cannot be set when spec.os.name is windows.
                            type: string
                          readOnlyRootFilesystem:
                            description: >-
                              Whether this container has a read-only root filesystem. Default is false. Note
                              that this field cannot be set when spec.os.name is windows.
                            type: boolean
                          runAsGroup:
                            description: >-
                              The GID to run the entrypoint of the container process. Uses runtime default if
                              unset. May also be set in PodSecurityContext.  If set in both SecurityContext
                              and PodSecurityContext, the value specified in SecurityContext takes precedence.
                              Note that this field cannot be set when spec.os.name is windows.
                            format: int64
                            type: integer
                          runAsNonRoot:
                            description: >-
                              Indicates that the container must run as a non-root user. If true, the Kubelet
                              will validate the image at runtime to ensure that it does not run as UID 0 (root)
                              and fail to start the container if it does. If unset or false, no such
                              validation will be performed. May also be set in PodSecurityContext.  If set in both
                              SecurityContext and PodSecurityContext, the value specified in SecurityContext takes
                              precedence.
                            type: boolean
                          runAsUser:
                            description: >-
                              The UID to run the entrypoint of the container process. Defaults to user
                              specified in image metadata if unspecified. May also be set in PodSecurityContext.  If
                              set in both SecurityContext and PodSecurityContext, the value specified in
                              SecurityContext takes precedence. Note that this field cannot be set when spec.os.name
                              is windows.
                            format: int64
                            type: integer
                          seLinuxOptions:
                            description: >-
                              The SELinux context to be applied to the container. If unspecified, the
                              container runtime will allocate a random SELinux context for each container.  May also
                              be set in PodSecurityContext.  If set in both SecurityContext and
                              PodSecurityContext, the value specified in SecurityContext takes precedence. Note that this field
                              cannot be set when spec.os.name is windows.
                            properties:
                              level:
                                type: string
                              role:
                                type: string
                              type:
                                type: string
                              user:
                                type: string
                            type: object
                          seccompProfile:
                            description: >-
                              The seccomp options to use by this container. If seccomp options are provided
                              at both the pod & container level, the container options override the pod options.
                              Note that this field cannot be set when spec.os.name is windows.
                            properties:
                              localhostProfile:
                                type: string
                              type:
                                type: string
                            required:
                            - type
                            type: object
                          windowsOptions:
                            description: >-
                              The Windows specific settings applied to all containers. If unspecified, the
                              options from the PodSecurityContext will be used. If set in both SecurityContext
                              and PodSecurityContext, the value specified in SecurityContext takes precedence.
                              Note that this field cannot be set when spec.os.name is linux.
                            properties:
                              gmsaCredentialSpec:
                                type: string
                              gmsaCredentialSpecName:
                                type: string
                              hostProcess:
                                type: boolean
                              runAsUserName:
                                type: string
                            type: object
                        type: object
                      tolerations:
                        description: The pod's tolerations.
                        items:
                          description: >-
                            The pod this Toleration is attached to tolerates any taint that matches the
                            triple <key,value,effect> using the matching operator <operator>.
                          properties:
                            effect:
                              description: >-
                                Effect indicates the taint effect to match. Empty means match all taint
                                effects. When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                              type: string
                            key:
                              description: >-
                                Key is the taint key that the toleration applies to. Empty means match all
                                taint keys. If the key is empty, operator must be Exists; this combination means to
                                match all values and all keys.
                              type: string
                            operator:
                              description: >-
                                Operator represents a key's relationship to the value. Valid operators are
                                Exists and Equal. Defaults to Equal. Exists is equivalent to wildcard for value, so
                                that a pod can tolerate all taints of a particular category.
                              type: string
                            tolerationSeconds:
                              description: >-
                                TolerationSeconds represents the period of time the toleration (which must be
                                of effect NoExecute, otherwise this field is ignored) tolerates the taint. By
                                default, it is not set, which means tolerate the taint forever (do not evict). Zero
                                and negative values will be treated as 0 (evict immediately) by the system.
                              format: int64
                              type: integer
                            value:
                              description: >-
                                Value is the taint value the toleration matches to. If the operator is Exists,
                                the value should be empty, otherwise just a regular string.
                              type: string
                          type: object
                        type: array
                      topologySpreadConstraints:
                        description: How the pods spread. A constraint with no labelSelector selects these pods.
                        items:
                          description: >-
                            TopologySpreadConstraint specifies how to spread matching pods among the given
                            topology.
                          properties:
                            labelSelector:
                              description: >-
                                LabelSelector is used to find matching pods. Pods that match this label
                                selector are counted to determine the number of pods in their corresponding topology
                                domain.
                              properties:
                                matchExpressions:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  type: object
                              type: object
                            matchLabelKeys:
                              description: |-
                                MatchLabelKeys is a set of pod label keys to select the pods over which spreading will be calculated. The keys are used to lookup values from the incoming pod labels, those key-value labels are ANDed with labelSelector to select the group of existing pods over which spreading will be calculated for the incoming pod. The same key is forbidden to exist in both MatchLabelKeys and LabelSelector. MatchLabelKeys cannot be set when LabelSelector isn't set. Keys that don't exist in the incoming pod labels will be ignored. A null or empty list means only match against labelSelector.

                                This is a beta field and requires the MatchLabelKeysInPodTopologySpread feature gate to be enabled (enabled by default).
                              items:
                                type: string
                              type: array
                            maxSkew:
                              description: "MaxSkew describes the degree to which pods may be unevenly distributed. When `whenUnsatisfiable=DoNotSchedule`, it is the maximum permitted difference between the number of matching pods in the target topology and the global minimum. The global minimum is the minimum number of matching pods in an eligible domain or zero if the number of eligible domains is less than MinDomains. For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same labelSelector spread as 2/2/1: In this case, the global minimum is 1. | zone1 | zone2 | zone3 | |  P P  |  P P  |   P   | - if MaxSkew is 1, incoming pod can only be scheduled to zone3 to become 2/2/2; scheduling it onto zone1(zone2) would make the ActualSkew(3-1) on zone1(zone2) violate MaxSkew(1). - if MaxSkew is 2, incoming pod can be scheduled onto any zone. When `whenUnsatisfiable=ScheduleAnyway`, it is used to give higher precedence to topologies that satisfy it. It's a required field. Default value is 1 and 0 is not allowed."
                              format: int32
                              type: integer
                            minDomains:
                              description: |-
                                MinDomains indicates a minimum number of eligible domains. When the number of eligible domains with matching topology keys is less than minDomains, Pod Topology Spread treats "global minimum" as 0, and then the calculation of Skew is performed. And when the number of eligible domains with matching topology keys equals or greater than minDomains, this value has no effect on scheduling. As a result, when the number of eligible domains is less than minDomains, scheduler won't schedule more than maxSkew Pods to those domains. If value is nil, the constraint behaves as if MinDomains is equal to 1. Valid values are integers greater than 0. When value is not nil, WhenUnsatisfiable must be DoNotSchedule.

                                For example, in a 3-zone cluster, MaxSkew is set to 2, MinDomains is set to 5 and pods with the same labelSelector spread as 2/2/2: | zone1 | zone2 | zone3 | |  P P  |  P P  |  P P  | The number of domains is less than 5(MinDomains), so "global minimum" is treated as 0. In this situation, new pod with the same labelSelector cannot be scheduled, because computed skew will be 3(3 - 0) if new Pod is scheduled to any of the three zones, it will violate MaxSkew.
                              format: int32
                              type: integer
                            nodeAffinityPolicy:
                              description: |-
                                NodeAffinityPolicy indicates how we will treat Pod's nodeAffinity/nodeSelector when calculating pod topology spread skew. Options are: - Honor: only nodes matching nodeAffinity/nodeSelector are included in the calculations. - Ignore: nodeAffinity/nodeSelector are ignored. All nodes are included in the calculations.

                                If this value is nil, the behavior is equivalent to the Honor policy.
                              type: string
                            nodeTaintsPolicy:
                              description: |-
                                NodeTaintsPolicy indicates how we will treat node taints when calculating pod topology spread skew. Options are: - Honor: nodes without taints, along with tainted nodes for which the incoming pod has a toleration, are included. - Ignore: node taints are ignored. All nodes are included.

                                If this value is nil, the behavior is equivalent to the Ignore policy.
                              type: string
                            topologyKey:
                              description: >-
                                TopologyKey is the key of node labels. Nodes that have a label with this key
                                and identical values are considered to be in the same topology. We consider each
                                <key, value> as a "bucket", and try to put balanced number of pods into each
                                bucket. We define a domain as a particular instance of a topology. Also, we define an
                                eligible domain as a domain whose nodes meet the requirements of
                                nodeAffinityPolicy and nodeTaintsPolicy. e.g. If TopologyKey is "kubernetes.io/hostname", each
                                Node is a domain of that topology. And, if TopologyKey is
                                "topology.kubernetes.io/zone", each zone is a domain of that topology. It's a required field.
                              type: string
                            whenUnsatisfiable:
                              description: |-
                                WhenUnsatisfiable indicates how to deal with a pod if it doesn't satisfy the spread constraint. - DoNotSchedule (default) tells the scheduler not to schedule it. - ScheduleAnyway tells the scheduler to schedule the pod in any location,
                                  but giving higher precedence to topologies that would help reduce the
                                  skew.
                                A constraint is considered "Unsatisfiable" for an incoming pod if and only if every possible node assignment for that pod would violate "MaxSkew" on some topology. For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same labelSelector spread as 3/1/1: | zone1 | zone2 | zone3 | | P P P |   P   |   P   | If WhenUnsatisfiable is set to DoNotSchedule, incoming pod can only be scheduled to zone2(zone3) to become 3/2/1(3/1/2) as ActualSkew(2-1) on zone2(zone3) satisfies MaxSkew(1). In other words, the cluster can still be imbalanced, but scheduler won't make it *more* imbalanced. It's a required field.
                              type: string
                          required:
                          - maxSkew
                          - topologyKey
                          - whenUnsatisfiable
                          type: object
                        type: array
                    type: object
                type: object
              deletionPolicy:
                default: Delete
                description: >-
                  Whether deleting the tunnel deletes its invite, ports, token Secret and DNS
                  records, or keeps them.
                enum:
                - Delete
                - Retain
                type: string
              dns:
                description: Hands the tunnel's hostnames to external-dns.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations for the DNSEndpoint.
                    type: object
                  cnameTarget:
                    description: "What records point at: a name, or an address for an A or AAAA record. By default Towonel takes the operator's --dns-edge-target for the region, and frp the server's public address."
                    type: string
                  defaultTTL:
                    default: 300
                    description: The records' time to live, in seconds.
                    format: int32
                    type: integer
                  includeWildcards:
                    description: Also publish hostnames that begin with "*.".
                    type: boolean
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels for the DNSEndpoint.
                    type: object
                  mode:
                    default: Disabled
                    description: >-
                      DNSEndpoint writes one such object, with records for each hostname that the
                      remote side has confirmed.
                    enum:
                    - Disabled
                    - DNSEndpoint
                    type: string
                  namespace:
                    description: The namespace of the DNSEndpoint; the tunnel's by default.
                    type: string
                  providerSpecific:
                    description: Provider settings for every record.
                    items:
                      properties:
                        name:
                          description: The setting's name, as external-dns spells it.
                          maxLength: 253
                          minLength: 1
                          type: string
                        value:
                          description: Its value.
                          maxLength: 4096
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 100
                    type: array
                type: object
              extraHostnames:
                description: Hostnames to hold on the invite although no route here serves them.
                items:
                  type: string
                type: array
              failoverRegions:
                description: >-
                  More regions whose edges the agents connect to. Changing them needs a new
                  invite.
                items:
                  type: string
                type: array
              policy:
                description: >-
                  What other namespaces may do with this tunnel; its own namespace may do
                  everything. When absent, the operator's --default-policy decides. An empty list allows
                  no other namespace.
                items:
                  properties:
                    allowAgents:
                      description: >-
                        Whether they may run agents. An agent is given the token, and so controls the
                        whole tunnel.
                      type: boolean
                    allowOrigin:
                      description: Whether they may send traffic to any address, not only to their own pods.
                      type: boolean
                    hostnames:
                      description: "Hostnames they may claim: an exact name, \"*.zone\" for every name under a zone, or \"*\"."
                      items:
                        type: string
                      type: array
                    namespaces:
                      description: The namespaces that the rule is for, or "*" for all.
                      items:
                        type: string
                      type: array
                    ports:
                      description: "Public ports they may claim: a number, a range such as \"30000-30100\", \"auto\" for one that is picked for them, or \"*\"."
                      items:
                        x-kubernetes-int-or-string: true
                      type: array
                  required:
                  - namespaces
                  type: object
                type: array
              region:
                default: EU
                description: "The region whose edges serve the tunnel: any name that the hub knows. Changing it needs a new invite (annotation towonel.io/reissue)."
                type: string
              tokenExpiry:
                default: 0
                description: "Seconds until the token can start no more agents: 0 for never, at most 2592000. Changing it needs a new invite."
                format: int64
                type: integer
            type: object
          status:
            default:
              observedGeneration: -1
            description: What the operator last saw and did.
            properties:
              agentRestarts:
                description: >-
                  How often the agents had to start again because the hub had lost what they told
                  it.
                format: int64
                type: integer
              agents:
                description: The agents whose pods may serve this tunnel.
                items:
                  properties:
                    generated:
                      description: Whether the operator made it.
                      type: boolean
                    name:
                      description: Their name.
                      type: string
                    namespace:
                      description: The namespace of the agent and its Deployment.
                      type: string
                  required:
                  - name
                  - namespace
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              authorizedHostnames:
                description: The hostnames that the hub holds on the invite.
                items:
                  type: string
                type: array
              conditions:
                description: What works and what does not, with the fix.
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              dnsRecords:
                description: The DNS records that the hostnames need, whether or not spec.dns publishes them.
                items:
                  properties:
                    hostname:
                      description: The record's name.
                      type: string
                    port:
                      description: Never written; kept so that stored objects stay valid.
                      format: int32
                      type: integer
                    protocol:
                      description: Never written; kept so that stored objects stay valid.
                      type: string
                    target:
                      description: What it points at.
                      type: string
                    type:
                      description: "The record's type: CNAME, unless the target is an address."
                      enum:
                      - A
                      - AAAA
                      - CNAME
                      type: string
                  required:
                  - hostname
                  - target
                  - type
                  type: object
                type: array
              edges:
                description: >-
                  Where agents reach the edges of those ports. Clients connect to
                  routes[].address instead.
                items:
                  type: string
                type: array
              expiresAt:
                description: When the token expires, in milliseconds since 1970; absent for never.
                format: int64
                type: integer
              httpsEdgeTarget:
                description: Never written; kept so that stored objects stay valid.
                type: string
              inviteId:
                description: The invite's id on the hub.
                type: string
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
              observedReissue:
                description: The value of the annotation towonel.io/reissue that was last acted on.
                type: string
              phase:
                description: Follows the Ready condition.
                enum:
                - Pending
                - Ready
                - Error
                type: string
              portAllocations:
                description: The public ports that the hub has reserved for routes.
                items:
                  properties:
                    edge:
                      description: The edge that the hub named when it reserved the port.
                      properties:
                        addresses:
                          description: Where agents reach it.
                          items:
                            type: string
                          type: array
                        nodeId:
                          description: The edge's identity.
                          type: string
                      type: object
                    listenPort:
                      description: The public port, or the first of a range.
                      format: int32
                      type: integer
                    name:
                      description: The entry's name.
                      type: string
                    protocol:
                      description: tcp or udp.
                      enum:
                      - https
                      - http
                      - tcp
                      - udp
                      type: string
                  required:
                  - listenPort
                  - name
                  - protocol
                  type: object
                type: array
              regionEndpoints:
                description: The public addresses of the edges in each of the invite's regions.
                items:
                  properties:
                    addresses:
                      description: The public addresses of its edges.
                      items:
                        type: string
                      type: array
                    region:
                      description: The region's name.
                      type: string
                    role:
                      description: primary or secondary.
                      type: string
                  required:
                  - region
                  - role
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              routes:
                description: >-
                  Every route, with its origin, sources and state. The first source of a route
                  holds it against newcomers.
                items:
                  properties:
                    address:
                      description: The public address that clients connect to, with port.
                      type: string
                    hostname:
                      description: The public hostname of an https route.
                      type: string
                    idleTimeoutSeconds:
                      description: Seconds after which a silent UDP flow is forgotten, when that was set.
                      format: int32
                      type: integer
                    message:
                      description: What is wrong, and the fix.
                      type: string
                    name:
                      description: The entry name of a tcp or udp route.
                      type: string
                    options:
                      description: Its other settings.
                      properties:
                        access:
                          description: >-
                            The Access policies that a visitor must pass, in the order in which they are
                            tried.
                          items:
                            type: string
                          type: array
                        bandwidthLimit:
                          description: The most that one pod carries in a second.
                          type: string
                        dnsName:
                          description: The name that DNS gives to a public port's address.
                          type: string
                        healthCheck:
                          description: The route is served only while its origin passes this check.
                          properties:
                            path:
                              description: What is asked for over plain HTTP. Without it, a TCP connection is enough.
                              type: string
                          type: object
                        hostHeader:
                          description: The Host header that the origin is sent.
                          type: string
                        originCall:
                          description: How the origin is called, where the tunnel ends TLS.
                          properties:
                            scheme:
                              description: What the origin speaks.
                              enum:
                              - http
                              - https
                              - tcp
                              - ssh
                              - rdp
                              - smb
                              type: string
                            serverName:
                              description: >-
                                The name that its certificate must have; by default the one that it is asked
                                for.
                              type: string
                            tuning:
                              description: Timeouts and the like.
                              properties:
                                connectTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                disableChunkedEncoding:
                                  type: boolean
                                http2Origin:
                                  type: boolean
                                keepAliveConnections:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                keepAliveTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                noHappyEyeballs:
                                  type: boolean
                                tcpKeepAlive:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                tlsTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                              type: object
                            unverified:
                              description: Its certificate is not checked.
                              type: boolean
                          type: object
                        pinnedServers:
                          description: The servers that its source asked for.
                          items:
                            type: string
                          type: array
                        privateNetwork:
                          description: "Makes the route private: its port is on a private network, and only members reach it."
                          type: boolean
                        termination:
                          description: >-
                            TLS ends in a proxy that the operator runs beside the source. The route's
                            origin is that proxy.
                          properties:
                            h2c:
                              description: The upstream is sent HTTP/2.
                              type: boolean
                            issuer:
                              description: The cert-manager issuer that fills that Secret, as Kind/name.
                              type: string
                            secret:
                              default: ""
                              description: The Secret with the certificate, in the namespace of the route's source.
                              type: string
                            upstream:
                              default: ""
                              description: Where the proxy sends plain HTTP.
                              type: string
                          type: object
                        visitors:
                          description: "Makes the route private: it has no public port, and only holders of a key reach it."
                          properties:
                            key:
                              default: ""
                              description: The entry of that Secret.
                              type: string
                            peerToPeer:
                              description: Visitors connect directly, not through the server.
                              type: boolean
                            secret:
                              default: ""
                              description: The Secret with the key, in the namespace of the route's source.
                              type: string
                            users:
                              description: The users that may visit, beside holding the key.
                              items:
                                type: string
                              type: array
                          type: object
                      type: object
                    origin:
                      description: Where agents send the traffic.
                      type: string
                    port:
                      description: The public port, or the first of a range.
                      format: int32
                      type: integer
                    portEnd:
                      description: The last public port of a range.
                      format: int32
                      type: integer
                    protocol:
                      description: How clients reach it.
                      enum:
                      - https
                      - tcp
                      - udp
                      type: string
                    proxyProtocol:
                      description: Whether a PROXY header is sent to the origin, when that was set.
                      enum:
                      - none
                      - v2
                      type: string
                    reason:
                      description: The code of the finding that explains the state.
                      type: string
                    sources:
                      description: The objects that claim it, as Kind/namespace/name.
                      items:
                        type: string
                      type: array
                    state:
                      description: "Ready: it is being served. Held: its source is gone, and its port is kept for a while."
                      enum:
                      - Pending
                      - Ready
                      - Refused
                      - Held
                      type: string
                    until:
                      description: >-
                        When a held port is released, a port that could not be bound is tried again, or
                        a withdrawal counts as late.
                      format: date-time
                      type: string
                  required:
                  - protocol
                  - sources
                  - state
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              summary:
                description: How many routes are ready, pending, refused and being withdrawn.
                type: string
              tenantId:
                description: The tenant's id on the hub.
                type: string
              tokenHash:
                description: >-
                  A hash of the token with which an agent last became ready, by which a damaged
                  one is told.
                type: string
              tokenSecretRef:
                description: The Secret that holds the token, under the key "token".
                properties:
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: Its namespace; by default that of the object which refers to it.
                    type: string
                required:
                - name
                type: object
              withdrawing:
                description: >-
                  Routes that are no longer wanted, but that a pod may still serve. They count as
                  public until they leave this list.
                items:
                  properties:
                    address:
                      description: The public address that clients connect to, with port.
                      type: string
                    hostname:
                      description: The public hostname of an https route.
                      type: string
                    idleTimeoutSeconds:
                      description: Seconds after which a silent UDP flow is forgotten, when that was set.
                      format: int32
                      type: integer
                    message:
                      description: What is wrong, and the fix.
                      type: string
                    name:
                      description: The entry name of a tcp or udp route.
                      type: string
                    options:
                      description: Its other settings.
                      properties:
                        access:
                          description: >-
                            The Access policies that a visitor must pass, in the order in which they are
                            tried.
                          items:
                            type: string
                          type: array
                        bandwidthLimit:
                          description: The most that one pod carries in a second.
                          type: string
                        dnsName:
                          description: The name that DNS gives to a public port's address.
                          type: string
                        healthCheck:
                          description: The route is served only while its origin passes this check.
                          properties:
                            path:
                              description: What is asked for over plain HTTP. Without it, a TCP connection is enough.
                              type: string
                          type: object
                        hostHeader:
                          description: The Host header that the origin is sent.
                          type: string
                        originCall:
                          description: How the origin is called, where the tunnel ends TLS.
                          properties:
                            scheme:
                              description: What the origin speaks.
                              enum:
                              - http
                              - https
                              - tcp
                              - ssh
                              - rdp
                              - smb
                              type: string
                            serverName:
                              description: >-
                                The name that its certificate must have; by default the one that it is asked
                                for.
                              type: string
                            tuning:
                              description: Timeouts and the like.
                              properties:
                                connectTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                disableChunkedEncoding:
                                  type: boolean
                                http2Origin:
                                  type: boolean
                                keepAliveConnections:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                keepAliveTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                noHappyEyeballs:
                                  type: boolean
                                tcpKeepAlive:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                tlsTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                              type: object
                            unverified:
                              description: Its certificate is not checked.
                              type: boolean
                          type: object
                        pinnedServers:
                          description: The servers that its source asked for.
                          items:
                            type: string
                          type: array
                        privateNetwork:
                          description: "Makes the route private: its port is on a private network, and only members reach it."
                          type: boolean
                        termination:
                          description: >-
                            TLS ends in a proxy that the operator runs beside the source. The route's
                            origin is that proxy.
                          properties:
                            h2c:
                              description: The upstream is sent HTTP/2.
                              type: boolean
                            issuer:
                              description: The cert-manager issuer that fills that Secret, as Kind/name.
                              type: string
                            secret:
                              default: ""
                              description: The Secret with the certificate, in the namespace of the route's source.
                              type: string
                            upstream:
                              default: ""
                              description: Where the proxy sends plain HTTP.
                              type: string
                          type: object
                        visitors:
                          description: "Makes the route private: it has no public port, and only holders of a key reach it."
                          properties:
                            key:
                              default: ""
                              description: The entry of that Secret.
                              type: string
                            peerToPeer:
                              description: Visitors connect directly, not through the server.
                              type: boolean
                            secret:
                              default: ""
                              description: The Secret with the key, in the namespace of the route's source.
                              type: string
                            users:
                              description: The users that may visit, beside holding the key.
                              items:
                                type: string
                              type: array
                          type: object
                      type: object
                    origin:
                      description: Where agents send the traffic.
                      type: string
                    port:
                      description: The public port, or the first of a range.
                      format: int32
                      type: integer
                    portEnd:
                      description: The last public port of a range.
                      format: int32
                      type: integer
                    protocol:
                      description: How clients reach it.
                      enum:
                      - https
                      - tcp
                      - udp
                      type: string
                    proxyProtocol:
                      description: Whether a PROXY header is sent to the origin, when that was set.
                      enum:
                      - none
                      - v2
                      type: string
                    reason:
                      description: The code of the finding that explains the state.
                      type: string
                    sources:
                      description: The objects that claim it, as Kind/namespace/name.
                      items:
                        type: string
                      type: array
                    state:
                      description: "Ready: it is being served. Held: its source is gone, and its port is kept for a while."
                      enum:
                      - Pending
                      - Ready
                      - Refused
                      - Held
                      type: string
                    until:
                      description: >-
                        When a held port is released, a port that could not be bound is tried again, or
                        a withdrawal counts as late.
                      format: date-time
                      type: string
                  required:
                  - protocol
                  - sources
                  - state
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        title: TowonelTunnel
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: frpservers.towonel.io
spec:
  group: towonel.io
  names:
    kind: FrpServer
    plural: frpservers
    singular: frpserver
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.address
      name: Address
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          An FrpServer runs frps behind a Service, for FrpTunnels in this cluster and in
          others.
        properties:
          spec:
            description: What the server should be.
            properties:
              allowedPorts:
                description: "The public ports that routes may have: at most 500, since the Service lists each. By default none."
                properties:
                  tcp:
                    description: Numbers, or ranges such as "8000-8010".
                    items:
                      x-kubernetes-int-or-string: true
                    type: array
                  udp:
                    description: Numbers, or ranges such as "8000-8010".
                    items:
                      x-kubernetes-int-or-string: true
                    type: array
                type: object
              dashboard:
                description: >-
                  Turns on frps's dashboard and /metrics, behind a generated password, on a
                  Service of their own; by default a ClusterIP.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: Its annotations.
                    type: object
                  externalTrafficPolicy:
                    description: Local keeps the visitor's address.
                    enum:
                    - Cluster
                    - Local
                    type: string
                  loadBalancerClass:
                    description: Its load balancer class, which Kubernetes does not let change.
                    type: string
                  loadBalancerSourceRanges:
                    description: Who may connect, if the load balancer enforces it.
                    items:
                      type: string
                    type: array
                  type:
                    description: The Service's type.
                    enum:
                    - LoadBalancer
                    - NodePort
                    - ClusterIP
                    type: string
                type: object
              httpPort:
                description: Where visitors reach hostnames over plain HTTP.
                format: int32
                maximum: 65535.0
                minimum: 1.0
                type: integer
              httpsPort:
                description: Where visitors reach hostnames over TLS.
                format: int32
                maximum: 65535.0
                minimum: 1.0
                type: integer
              kcpPort:
                description: Where frpc logs in over kcp.
                format: int32
                maximum: 65535.0
                minimum: 1.0
                type: integer
              maxPortsPerClient:
                description: The most public ports that one frpc may hold.
                format: int32
                maximum: 65535.0
                minimum: 1.0
                type: integer
              port:
                description: Where frpc logs in over tcp or websocket; by default 7000.
                format: int32
                maximum: 65535.0
                minimum: 1.0
                type: integer
              publicAddress:
                description: The name or address that visitors use; by default the load balancer's.
                type: string
              quicPort:
                description: Where frpc logs in over quic.
                format: int32
                maximum: 65535.0
                minimum: 1.0
                type: integer
              service:
                description: The Service for logins and visitors; by default a LoadBalancer.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: Its annotations.
                    type: object
                  externalTrafficPolicy:
                    description: Local keeps the visitor's address.
                    enum:
                    - Cluster
                    - Local
                    type: string
                  loadBalancerClass:
                    description: Its load balancer class, which Kubernetes does not let change.
                    type: string
                  loadBalancerSourceRanges:
                    description: Who may connect, if the load balancer enforces it.
                    items:
                      type: string
                    type: array
                  type:
                    description: The Service's type.
                    enum:
                    - LoadBalancer
                    - NodePort
                    - ClusterIP
                    type: string
                type: object
              subdomainHost:
                description: frps's subDomainHost, for clients that give only a subdomain.
                type: string
              tls:
                description: Its certificate, and those of its clients. TLS is always required.
                properties:
                  clientCASecretRef:
                    description: >-
                      The Secret with the CA that clients' certificates must come from. Here the key
                      is "ca.crt" when empty.
                    properties:
                      key:
                        description: The key in the Secret; "token" when empty.
                        type: string
                      name:
                        description: The Secret's name.
                        type: string
                    required:
                    - name
                    type: object
                  secretName:
                    description: >-
                      A Secret with tls.crt and tls.key; by default a self-signed certificate is
                      generated.
                    type: string
                  serverName:
                    description: The name on that certificate.
                    type: string
                type: object
              tokenSecretRef:
                description: The Secret, in this namespace, with the token; by default one is generated.
                properties:
                  key:
                    description: The key in the Secret; "token" when empty.
                    type: string
                  name:
                    description: The Secret's name.
                    type: string
                required:
                - name
                type: object
              workload:
                description: The frps pod. There is one at most, since frps shares no state.
                properties:
                  affinity:
                    description: The pod's affinity.
                    properties:
                      nodeAffinity:
                        description: Describes node affinity scheduling rules for the pod.
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the affinity
                              expressions specified by this field, but it may choose a node that violates one or
                              more of the expressions. The node that is most preferred is the one with the
                              greatest sum of weights, i.e. for each node that meets all of the scheduling
                              requirements (resource request, requiredDuringScheduling affinity expressions, etc.),
                              compute a sum by iterating through the elements of this field and adding "weight"
                              to the sum if the node matches the corresponding matchExpressions; the node(s)
                              with the highest sum are the most preferred.
                            items:
                              description: >-
                                An empty preferred scheduling term matches all objects with implicit weight 0
                                (i.e. it's a no-op). A null preferred scheduling term matches no objects (i.e. is
                                also a no-op).
                              properties:
                                preference:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchFields:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                  type: object
                                weight:
                                  format: int32
                                  type: integer
                              required:
                              - preference
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the affinity requirements specified by this field are not met at scheduling
                              time, the pod will not be scheduled onto the node. If the affinity requirements
                              specified by this field cease to be met at some point during pod execution (e.g.
                              due to an update), the system may or may not try to eventually evict the pod from
                              its node.
                            properties:
                              nodeSelectorTerms:
                                items:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchFields:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                  type: object
                                type: array
                            required:
                            - nodeSelectorTerms
                            type: object
                        type: object
                      podAffinity:
                        description: >-
                          Describes pod affinity scheduling rules (e.g. co-locate this pod in the same
                          node, zone, etc. as some other pod(s)).
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the affinity
                              expressions specified by this field, but it may choose a node that violates one or
                              more of the expressions. The node that is most preferred is the one with the
                              greatest sum of weights, i.e. for each node that meets all of the scheduling
                              requirements (resource request, requiredDuringScheduling affinity expressions, etc.),
                              compute a sum by iterating through the elements of this field and adding "weight"
                              to the sum if the node has pods which matches the corresponding podAffinityTerm;
                              the node(s) with the highest sum are the most preferred.
                            items:
                              description: >-
                                The weights of all of the matched WeightedPodAffinityTerm fields are added
                                per-node to find the most preferred node(s)
                              properties:
                                podAffinityTerm:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the affinity requirements specified by this field are not met at scheduling
                              time, the pod will not be scheduled onto the node. If the affinity requirements
                              specified by this field cease to be met at some point during pod execution (e.g.
                              due to a pod label update), the system may or may not try to eventually evict the
                              pod from its node. When there are multiple elements, the lists of nodes
                              corresponding to each podAffinityTerm are intersected, i.e. all terms must be satisfied.
                            items:
                              description: >-
                                Defines a set of pods (namely those matching the labelSelector relative to the
                                given namespace(s)) that this pod should be co-located (affinity) or not
                                co-located (anti-affinity) with, where co-located is defined as running on a node whose
                                value of the label with key <topologyKey> matches that of any node on which a pod
                                of the set of pods is running
                              properties:
                                labelSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                matchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                mismatchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                namespaceSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                topologyKey:
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                        type: object
                      podAntiAffinity:
                        description: >-
                          Describes pod anti-affinity scheduling rules (e.g. avoid putting this pod in
                          the same node, zone, etc. as some other pod(s)).
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the
                              anti-affinity expressions specified by this field, but it may choose a node that violates
                              one or more of the expressions. The node that is most preferred is the one with
                              the greatest sum of weights, i.e. for each node that meets all of the scheduling
                              requirements (resource request, requiredDuringScheduling anti-affinity expressions,
                              etc.), compute a sum by iterating through the elements of this field and adding
                              "weight" to the sum if the node has pods which matches the corresponding
                              podAffinityTerm; the node(s) with the highest sum are the most preferred.
                            items:
                              description: >-
                                The weights of all of the matched WeightedPodAffinityTerm fields are added
                                per-node to find the most preferred node(s)
                              properties:
                                podAffinityTerm:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the anti-affinity requirements specified by this field are not met at
                              scheduling time, the pod will not be scheduled onto the node. If the anti-affinity
                              requirements specified by this field cease to be met at some point during pod
                              execution (e.g. due to a pod label update), the system may or may not try to eventually
                              evict the pod from its node. When there are multiple elements, the lists of nodes
                              corresponding to each podAffinityTerm are intersected, i.e. all terms must be
                              satisfied.
                            items:
                              description: >-
                                Defines a set of pods (namely those matching the labelSelector relative to the
                                given namespace(s)) that this pod should be co-located (affinity) or not
                                co-located (anti-affinity) with, where co-located is defined as running on a node whose
                                value of the label with key <topologyKey> matches that of any node on which a pod
                                of the set of pods is running
                              properties:
                                labelSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                matchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                mismatchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                namespaceSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                topologyKey:
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                        type: object
                    type: object
                  disruptionBudget:
                    description: Makes a PodDisruptionBudget for the pods.
                    properties:
                      maxUnavailable:
                        x-kubernetes-int-or-string: true
                      minAvailable:
                        x-kubernetes-int-or-string: true
                    type: object
                  hostNetwork:
                    description: >-
                      Runs the pods in their node's network, one to a node. An old pod then stops
                      before its successor starts.
                    type: boolean
                  image:
                    description: >-
                      The image; by default the version that this operator pins. For frp it needs a
                      shell, and frpc or frps on its path.
                    type: string
                  imagePullSecrets:
                    description: The pod's image pull secrets.
                    items:
                      description: >-
                        LocalObjectReference contains enough information to let you locate the
                        referenced object inside the same namespace.
                      properties:
                        name:
                          description: "Name of the referent. This field is effectively required, but due to backwards compatibility is allowed to be empty. Instances of this type with an empty value here are almost certainly wrong. More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names"
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  logLevel:
                    description: >-
                      How much it logs. At info frpc logs every probe, and at debug cloudflared logs
                      the headers of every request.
                    enum:
                    - warn
                    - error
                    - info
                    - debug
                    type: string
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: The pod's node selector.
                    type: object
                  podAnnotations:
                    additionalProperties:
                      type: string
                    description: Annotations for the pods.
                    type: object
                  podLabels:
                    additionalProperties:
                      type: string
                    description: More labels for the pods.
                    type: object
                  podSecurityContext:
                    description: >-
                      Replaces the pod's default security context, which meets the restricted Pod
                      Security level.
                    properties:
                      appArmorProfile:
                        description: >-
                          appArmorProfile is the AppArmor options to use by the containers in this pod.
                          Note that this field cannot be set when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile loaded on the node that should be used.
                              The profile must be preconfigured on the node to work. Must match the loaded name
                              of the profile. Must be set if and only if type is "Localhost".
                            type: string
                          type:
                            description: |-
                              type indicates which kind of AppArmor profile will be applied. Valid options are:
                                Localhost - a profile pre-loaded on the node.
                                RuntimeDefault - the container runtime's default profile.
                                Unconfined - no AppArmor enforcement.
                            type: string
                        required:
                        - type
                        type: object
                      fsGroup:
                        description: |-
                          A special supplemental group that applies to all containers in a pod. Some volume types allow the Kubelet to change the ownership of that volume to be owned by the pod:

                          1. The owning GID will be the FSGroup 2. The setgid bit is set (new files created in the volume will be owned by FSGroup) 3. The permission bits are OR'd with rw-rw----

                          If unset, the Kubelet will not modify the ownership and permissions of any volume. Note that this field cannot be set when spec.os.name is windows.
                        format: int64
                        type: integer
                      fsGroupChangePolicy:
                        description: "fsGroupChangePolicy defines behavior of changing ownership and permission of the volume before being exposed inside Pod. This field will only apply to volume types which support fsGroup based ownership(and permissions). It will have no effect on ephemeral volume types such as: secret, configmaps and emptydir. Valid values are \"OnRootMismatch\" and \"Always\". If not specified, \"Always\" is used. Note that this field cannot be set when spec.os.name is windows."
                        type: string
                      runAsGroup:
                        description: >-
                          The GID to run the entrypoint of the container process. Uses runtime default if
                          unset. May also be set in SecurityContext.  If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence for
                          that container. Note that this field cannot be set when spec.os.name is windows.
                        format: int64
                        type: integer
                      runAsNonRoot:
                        description: >-
                          Indicates that the container must run as a non-root user. If true, the Kubelet
                          will validate the image at runtime to ensure that it does not run as UID 0 (root)
                          and fail to start the container if it does. If unset or false, no such
                          validation will be performed. May also be set in SecurityContext.  If set in both
                          SecurityContext and PodSecurityContext, the value specified in SecurityContext takes
                          precedence.
                        type: boolean
                      runAsUser:
                        description: >-
                          The UID to run the entrypoint of the container process. Defaults to user
                          specified in image metadata if unspecified. May also be set in SecurityContext.  If set
                          in both SecurityContext and PodSecurityContext, the value specified in
                          SecurityContext takes precedence for that container. Note that this field cannot be set
                          when spec.os.name is windows.
                        format: int64
                        type: integer
                      seLinuxChangePolicy:
                        description: |-
                          seLinuxChangePolicy defines how the container's SELinux label is applied to all volumes used by the Pod. It has no effect on nodes that do not support SELinux or to volumes does not support SELinux. Valid values are "MountOption" and "Recursive".

                          "Recursive" means relabeling of all files on all Pod volumes by the container runtime. This may be slow for large volumes, but allows mixing privileged and unprivileged Pods sharing the same volume on the same node.

                          "MountOption" mounts all eligible Pod volumes with `-o context` mount option. This requires all Pods that share the same volume to use the same SELinux label. It is not possible to share the same volume among privileged and unprivileged Pods. Eligible volumes are in-tree FibreChannel and iSCSI volumes, and all CSI volumes whose CSI driver announces SELinux support by setting spec.seLinuxMount: true in their CSIDriver instance. Other volumes are always re-labelled recursively. "MountOption" value is allowed only when SELinuxMount feature gate is enabled.

                          If not specified and SELinuxMount feature gate is enabled, "MountOption" is used. If not specified and SELinuxMount feature gate is disabled, "MountOption" is used for ReadWriteOncePod volumes and "Recursive" for all other volumes.

                          This field affects only Pods that have SELinux label set, either in PodSecurityContext or in SecurityContext of all containers.

                          All Pods that use the same volume should use the same seLinuxChangePolicy, otherwise some pods can get stuck in ContainerCreating state. Note that this field cannot be set when spec.os.name is windows.
                        type: string
                      seLinuxOptions:
                        description: >-
                          The SELinux context to be applied to all containers. If unspecified, the
                          container runtime will allocate a random SELinux context for each container.  May also
                          be set in SecurityContext.  If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence for that container.
                          Note that this field cannot be set when spec.os.name is windows.
                        properties:
                          level:
                            description: Level is SELinux level label that applies to the container.
                            type: string
                          role:
                            description: Role is a SELinux role label that applies to the container.
                            type: string
                          type:
                            description: Type is a SELinux type label that applies to the container.
                            type: string
                          user:
                            description: User is a SELinux user label that applies to the container.
                            type: string
                        type: object
                      seccompProfile:
                        description: >-
                          The seccomp options to use by the containers in this pod. Note that this field
                          cannot be set when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile defined in a file on the node should be
                              used. The profile must be preconfigured on the node to work. Must be a descending
                              path, relative to the kubelet's configured seccomp profile location. Must be set
                              if type is "Localhost". Must NOT be set for any other type.
                            type: string
                          type:
                            description: |-
                              type indicates which kind of seccomp profile will be applied. Valid options are:

                              Localhost - a profile defined in a file on the node should be used. RuntimeDefault - the container runtime default profile should be used. Unconfined - no profile should be applied.
                            type: string
                        required:
                        - type
                        type: object
                      supplementalGroups:
                        description: >-
                          A list of groups applied to the first process run in each container, in
                          addition to the container's primary GID and fsGroup (if specified).  If the
                          SupplementalGroupsPolicy feature is enabled, the supplementalGroupsPolicy field determines
                          whether these are in addition to or instead of any group memberships defined in the
                          container image. If unspecified, no additional groups are added, though group
                          memberships defined in the container image may still be used, depending on the
                          supplementalGroupsPolicy field. Note that this field cannot be set when spec.os.name
                          is windows.
                        items:
                          format: int64
                          type: integer
                        type: array
                      supplementalGroupsPolicy:
                        description: >-
                          Defines how supplemental groups of the first container processes are
                          calculated. Valid values are "Merge" and "Strict". If not specified, "Merge" is used.
                          (Alpha) Using the field requires the SupplementalGroupsPolicy feature gate to be
                          enabled and the container runtime must implement support for this feature. Note that
                          this field cannot be set when spec.os.name is windows.
                        type: string
                      sysctls:
                        description: >-
                          Sysctls hold a list of namespaced sysctls used for the pod. Pods with
                          unsupported sysctls (by the container runtime) might fail to launch. Note that this field
                          cannot be set when spec.os.name is windows.
                        items:
                          description: Sysctl defines a kernel parameter to be set
                          properties:
                            name:
                              description: Name of a property to set
                              type: string
                            value:
                              description: Value of a property to set
                              type: string
                          required:
                          - name
                          - value
                          type: object
                        type: array
                      windowsOptions:
                        description: >-
                          The Windows specific settings applied to all containers. If unspecified, the
                          options within a container's SecurityContext will be used. If set in both
                          SecurityContext and PodSecurityContext, the value specified in SecurityContext takes
                          precedence. Note that this field cannot be set when spec.os.name is linux.
                        properties:
                          gmsaCredentialSpec:
                            description: >-
                              GMSACredentialSpec is where the GMSA admission webhook
                              (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the GMSA credential spec named
                              by the GMSACredentialSpecName field.
                            type: string
                          gmsaCredentialSpecName:
                            description: GMSACredentialSpecName is the name of the GMSA credential spec to use.
                            type: string
                          hostProcess:
                            description: >-
                              HostProcess determines if a container should be run as a 'Host Process'
                              container. All of a Pod's containers must have the same effective HostProcess value (it
                              is not allowed to have a mix of HostProcess containers and non-HostProcess
                              containers). In addition, if HostProcess is true then HostNetwork must also be set to
                              true.
                            type: boolean
                          runAsUserName:
                            description: >-
                              The UserName in Windows to run the entrypoint of the container process.
                              Defaults to the user specified in image metadata if unspecified. May also be set in
                              PodSecurityContext. If set in both SecurityContext and PodSecurityContext, the value
                              specified in SecurityContext takes precedence.
                            type: string
                        type: object
                    type: object
                  priorityClassName:
                    description: The pod's priority class.
                    type: string
                  replicas:
                    description: >-
                      The number of pods. Without it there is one at first, and an autoscaler may
                      change that.
                    format: int32
                    type: integer
                  resources:
                    description: >-
                      The container's resources. Memory defaults to a request of 128Mi and a limit of
                      512Mi.
                    properties:
                      claims:
                        description: |-
                          Claims lists the names of resources, defined in spec.resourceClaims, that are used by this container.

                          This is an alpha field and requires enabling the DynamicResourceAllocation feature gate.

                          This field is immutable. It can only be set for containers.
                        items:
                          description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                          properties:
                            name:
                              description: >-
                                Name must match the name of one entry in pod.spec.resourceClaims of the Pod
                                where this field is used. It makes that resource available inside a container.
                              type: string
                            request:
                              description: >-
                                Request is the name chosen for a request in the referenced claim. If empty,
                                everything from the claim is made available, otherwise only the result of this
                                request.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                      limits:
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                        description: "Limits describes the maximum amount of compute resources allowed. More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/"
                        type: object
                      requests:
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                        description: "Requests describes the minimum amount of compute resources required. If Requests is omitted for a container, it defaults to Limits if that is explicitly specified, otherwise to an implementation-defined value. Requests cannot exceed Limits. More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/"
                        type: object
                    type: object
                  securityContext:
                    description: Replaces the container's default security context.
                    properties:
                      allowPrivilegeEscalation:
                        description: "AllowPrivilegeEscalation controls whether a process can gain more privileges than its parent process. This bool directly controls if the no_new_privs flag will be set on the container process. AllowPrivilegeEscalation is true always when the container is: 1) run as Privileged 2) has CAP_SYS_ADMIN Note that this field cannot be set when spec.os.name is windows."
                        type: boolean
                      appArmorProfile:
                        description: >-
                          appArmorProfile is the AppArmor options to use by this container. If set, this
                          profile overrides the pod's appArmorProfile. Note that this field cannot be set
                          when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile loaded on the node that should be used.
                              The profile must be preconfigured on the node to work. Must match the loaded name
                              of the profile. Must be set if and only if type is "Localhost".
                            type: string
                          type:
                            description: |-
                              type indicates which kind of AppArmor profile will be applied. Valid options are:
                                Localhost - a profile pre-loaded on the node.
                                RuntimeDefault - the container runtime's default profile.
                                Unconfined - no AppArmor enforcement.
                            type: string
                        required:
                        - type
                        type: object
                      capabilities:
                        description: >-
                          The capabilities to add/drop when running containers. Defaults to the default
                          set of capabilities granted by the container runtime. Note that this field cannot
                          be set when spec.os.name is windows.
                        properties:
                          add:
                            description: Added capabilities
                            items:
                              type: string
                            type: array
                          drop:
                            description: Removed capabilities
                            items:
                              type: string
                            type: array
                        type: object
                      privileged:
                        description: >-
                          Run container in privileged mode. Processes in privileged containers are
                          essentially equivalent to root on the host. Defaults to false. Note that this field
                          cannot be set when spec.os.name is windows.
                        type: boolean
                      procMount:
                        description: >-
                          procMount denotes the type of proc mount to use for the containers. The default
                          value is Default which uses the container runtime defaults for readonly paths
                          and masked paths. This requires the ProcMountType feature flag to be enabled. Note
                          that this field cannot be set when spec.os.name is windows.
                        type: string
                      readOnlyRootFilesystem:
                        description: >-
                          Whether this container has a read-only root filesystem. Default is false. Note
                          that this field cannot be set when spec.os.name is windows.
                        type: boolean
                      runAsGroup:
                        description: >-
                          The GID to run the entrypoint of the container process. Uses runtime default if
                          unset. May also be set in PodSecurityContext.  If set in both SecurityContext
                          and PodSecurityContext, the value specified in SecurityContext takes precedence.
                          Note that this field cannot be set when spec.os.name is windows.
                        format: int64
                        type: integer
                      runAsNonRoot:
                        description: >-
                          Indicates that the container must run as a non-root user. If true, the Kubelet
                          will validate the image at runtime to ensure that it does not run as UID 0 (root)
                          and fail to start the container if it does. If unset or false, no such
                          validation will be performed. May also be set in PodSecurityContext.  If set in both
                          SecurityContext and PodSecurityContext, the value specified in SecurityContext takes
                          precedence.
                        type: boolean
                      runAsUser:
                        description: >-
                          The UID to run the entrypoint of the container process. Defaults to user
                          specified in image metadata if unspecified. May also be set in PodSecurityContext.  If
                          set in both SecurityContext and PodSecurityContext, the value specified in
                          SecurityContext takes precedence. Note that this field cannot be set when spec.os.name
                          is windows.
                        format: int64
                        type: integer
                      seLinuxOptions:
                        description: >-
                          The SELinux context to be applied to the container. If unspecified, the
                          container runtime will allocate a random SELinux context for each container.  May also
                          be set in PodSecurityContext.  If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence. Note that this field
                          cannot be set when spec.os.name is windows.
                        properties:
                          level:
                            description: Level is SELinux level label that applies to the container.
                            type: string
                          role:
                            description: Role is a SELinux role label that applies to the container.
                            type: string
                          type:
                            description: Type is a SELinux type label that applies to the container.
                            type: string
                          user:
                            description: User is a SELinux user label that applies to the container.
                            type: string
                        type: object
                      seccompProfile:
                        description: >-
                          The seccomp options to use by this container. If seccomp options are provided
                          at both the pod & container level, the container options override the pod options.
                          Note that this field cannot be set when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile defined in a file on the node should be
                              used. The profile must be preconfigured on the node to work. Must be a descending
                              path, relative to the kubelet's configured seccomp profile location. Must be set
                              if type is "Localhost". Must NOT be set for any other type.
                            type: string
                          type:
                            description: |-
                              type indicates which kind of seccomp profile will be applied. Valid options are:

                              Localhost - a profile defined in a file on the node should be used. RuntimeDefault - the container runtime default profile should be used. Unconfined - no profile should be applied.
                            type: string
                        required:
                        - type
                        type: object
                      windowsOptions:
                        description: >-
                          The Windows specific settings applied to all containers. If unspecified, the
                          options from the PodSecurityContext will be used. If set in both SecurityContext
                          and PodSecurityContext, the value specified in SecurityContext takes precedence.
                          Note that this field cannot be set when spec.os.name is linux.
                        properties:
                          gmsaCredentialSpec:
                            description: >-
                              GMSACredentialSpec is where the GMSA admission webhook
                              (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the GMSA credential spec named
                              by the GMSACredentialSpecName field.
                            type: string
                          gmsaCredentialSpecName:
                            description: GMSACredentialSpecName is the name of the GMSA credential spec to use.
                            type: string
                          hostProcess:
                            description: >-
                              HostProcess determines if a container should be run as a 'Host Process'
                              container. All of a Pod's containers must have the same effective HostProcess value (it
                              is not allowed to have a mix of HostProcess containers and non-HostProcess
                              containers). In addition, if HostProcess is true then HostNetwork must also be set to
                              true.
                            type: boolean
                          runAsUserName:
                            description: >-
                              The UserName in Windows to run the entrypoint of the container process.
                              Defaults to the user specified in image metadata if unspecified. May also be set in
                              PodSecurityContext. If set in both SecurityContext and PodSecurityContext, the value
                              specified in SecurityContext takes precedence.
                            type: string
                        type: object
                    type: object
                  tolerations:
                    description: The pod's tolerations.
                    items:
                      description: >-
                        The pod this Toleration is attached to tolerates any taint that matches the
                        triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: >-
                            Effect indicates the taint effect to match. Empty means match all taint
                            effects. When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: >-
                            Key is the taint key that the toleration applies to. Empty means match all
                            taint keys. If the key is empty, operator must be Exists; this combination means to
                            match all values and all keys.
                          type: string
                        operator:
                          description: >-
                            Operator represents a key's relationship to the value. Valid operators are
                            Exists and Equal. Defaults to Equal. Exists is equivalent to wildcard for value, so
                            that a pod can tolerate all taints of a particular category.
                          type: string
                        tolerationSeconds:
                          description: >-
                            TolerationSeconds represents the period of time the toleration (which must be
                            of effect NoExecute, otherwise this field is ignored) tolerates the taint. By
                            default, it is not set, which means tolerate the taint forever (do not evict). Zero
                            and negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: >-
                            Value is the taint value the toleration matches to. If the operator is Exists,
                            the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    type: array
                  topologySpreadConstraints:
                    description: How the pods spread. A constraint with no labelSelector selects these pods.
                    items:
                      description: >-
                        TopologySpreadConstraint specifies how to spread matching pods among the given
                        topology.
                      properties:
                        labelSelector:
                          description: >-
                            LabelSelector is used to find matching pods. Pods that match this label
                            selector are counted to determine the number of pods in their corresponding topology
                            domain.
                          properties:
                            matchExpressions:
                              description: >-
                                matchExpressions is a list of label selector requirements. The requirements are
                                ANDed.
                              items:
                                description: >-
                                  A label selector requirement is a selector that contains values, a key, and an
                                  operator that relates the key and values.
                                properties:
                                  key:
                                    type: string
                                  operator:
                                    type: string
                                  values:
                                    items:
                                      type: string
                                    type: array
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: >-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the
                                matchLabels map is equivalent to an element of matchExpressions, whose key field is
                                "key", the operator is "In", and the values array contains only "value". The
                                requirements are ANDed.
                              type: object
                          type: object
                        matchLabelKeys:
                          description: |-
                            MatchLabelKeys is a set of pod label keys to select the pods over which spreading will be calculated. The keys are used to lookup values from the incoming pod labels, those key-value labels are ANDed with labelSelector to select the group of existing pods over which spreading will be calculated for the incoming pod. The same key is forbidden to exist in both MatchLabelKeys and LabelSelector. MatchLabelKeys cannot be set when LabelSelector isn't set. Keys that don't exist in the incoming pod labels will be ignored. A null or empty list means only match against labelSelector.

                            This is a beta field and requires the MatchLabelKeysInPodTopologySpread feature gate to be enabled (enabled by default).
                          items:
                            type: string
                          type: array
                        maxSkew:
                          description: "MaxSkew describes the degree to which pods may be unevenly distributed. When `whenUnsatisfiable=DoNotSchedule`, it is the maximum permitted difference between the number of matching pods in the target topology and the global minimum. The global minimum is the minimum number of matching pods in an eligible domain or zero if the number of eligible domains is less than MinDomains. For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same labelSelector spread as 2/2/1: In this case, the global minimum is 1. | zone1 | zone2 | zone3 | |  P P  |  P P  |   P   | - if MaxSkew is 1, incoming pod can only be scheduled to zone3 to become 2/2/2; scheduling it onto zone1(zone2) would make the ActualSkew(3-1) on zone1(zone2) violate MaxSkew(1). - if MaxSkew is 2, incoming pod can be scheduled onto any zone. When `whenUnsatisfiable=ScheduleAnyway`, it is used to give higher precedence to topologies that satisfy it. It's a required field. Default value is 1 and 0 is not allowed."
                          format: int32
                          type: integer
                        minDomains:
                          description: |-
                            MinDomains indicates a minimum number of eligible domains. When the number of eligible domains with matching topology keys is less than minDomains, Pod Topology Spread treats "global minimum" as 0, and then the calculation of Skew is performed. And when the number of eligible domains with matching topology keys equals or greater than minDomains, this value has no effect on scheduling. As a result, when the number of eligible domains is less than minDomains, scheduler won't schedule more than maxSkew Pods to those domains. If value is nil, the constraint behaves as if MinDomains is equal to 1. Valid values are integers greater than 0. When value is not nil, WhenUnsatisfiable must be DoNotSchedule.

                            For example, in a 3-zone cluster, MaxSkew is set to 2, MinDomains is set to 5 and pods with the same labelSelector spread as 2/2/2: | zone1 | zone2 | zone3 | |  P P  |  P P  |  P P  | The number of domains is less than 5(MinDomains), so "global minimum" is treated as 0. In this situation, new pod with the same labelSelector cannot be scheduled, because computed skew will be 3(3 - 0) if new Pod is scheduled to any of the three zones, it will violate MaxSkew.
                          format: int32
                          type: integer
                        nodeAffinityPolicy:
                          description: |-
                            NodeAffinityPolicy indicates how we will treat Pod's nodeAffinity/nodeSelector when calculating pod topology spread skew. Options are: - Honor: only nodes matching nodeAffinity/nodeSelector are included in the calculations. - Ignore: nodeAffinity/nodeSelector are ignored. All nodes are included in the calculations.

                            If this value is nil, the behavior is equivalent to the Honor policy.
                          type: string
                        nodeTaintsPolicy:
                          description: |-
                            NodeTaintsPolicy indicates how we will treat node taints when calculating pod topology spread skew. Options are: - Honor: nodes without taints, along with tainted nodes for which the incoming pod has a toleration, are included. - Ignore: node taints are ignored. All nodes are included.

                            If this value is nil, the behavior is equivalent to the Ignore policy.
                          type: string
                        topologyKey:
                          description: >-
                            TopologyKey is the key of node labels. Nodes that have a label with this key
                            and identical values are considered to be in the same topology. We consider each
                            <key, value> as a "bucket", and try to put balanced number of pods into each
                            bucket. We define a domain as a particular instance of a topology. Also, we define an
                            eligible domain as a domain whose nodes meet the requirements of
                            nodeAffinityPolicy and nodeTaintsPolicy. e.g. If TopologyKey is "kubernetes.io/hostname", each
                            Node is a domain of that topology. And, if TopologyKey is
                            "topology.kubernetes.io/zone", each zone is a domain of that topology. It's a required field.
                          type: string
                        whenUnsatisfiable:
                          description: |-
                            WhenUnsatisfiable indicates how to deal with a pod if it doesn't satisfy the spread constraint. - DoNotSchedule (default) tells the scheduler not to schedule it. - ScheduleAnyway tells the scheduler to schedule the pod in any location,
                              but giving higher precedence to topologies that would help reduce the
                              skew.
                            A constraint is considered "Unsatisfiable" for an incoming pod if and only if every possible node assignment for that pod would violate "MaxSkew" on some topology. For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same labelSelector spread as 3/1/1: | zone1 | zone2 | zone3 | | P P P |   P   |   P   | If WhenUnsatisfiable is set to DoNotSchedule, incoming pod can only be scheduled to zone2(zone3) to become 3/2/1(3/1/2) as ActualSkew(2-1) on zone2(zone3) satisfies MaxSkew(1). In other words, the cluster can still be imbalanced, but scheduler won't make it *more* imbalanced. It's a required field.
                          type: string
                      required:
                      - maxSkew
                      - topologyKey
                      - whenUnsatisfiable
                      type: object
                    type: array
                type: object
            type: object
          status:
            default:
              observedGeneration: -1
            description: What the operator last saw and did.
            properties:
              address:
                description: Where clients connect.
                type: string
              conditions:
                description: What works and what does not, with the fix.
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
            type: object
        required:
        - spec
        title: FrpServer
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: frptunnels.towonel.io
spec:
  group: towonel.io
  names:
    categories:
    - tunnels
    kind: FrpTunnel
    plural: frptunnels
    singular: frptunnel
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Serving")].status
      name: Serving
      type: string
    - jsonPath: .status.summary
      name: Routes
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: An FrpTunnel publishes hostnames and ports through one or more frps servers.
        properties:
          spec:
            description: What the tunnel should be.
            properties:
              connector:
                description: The frpc pods. Each server has its own.
                properties:
                  affinity:
                    description: The pod's affinity.
                    properties:
                      nodeAffinity:
                        description: Describes node affinity scheduling rules for the pod.
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the affinity
                              expressions specified by this field, but it may choose a node that violates one or
                              more of the expressions. The node that is most preferred is the one with the
                              greatest sum of weights, i.e. for each node that meets all of the scheduling
                              requirements (resource request, requiredDuringScheduling affinity expressions, etc.),
                              compute a sum by iterating through the elements of this field and adding "weight"
                              to the sum if the node matches the corresponding matchExpressions; the node(s)
                              with the highest sum are the most preferred.
                            items:
                              description: >-
                                An empty preferred scheduling term matches all objects with implicit weight 0
                                (i.e. it's a no-op). A null preferred scheduling term matches no objects (i.e. is
                                also a no-op).
                              properties:
                                preference:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchFields:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                  type: object
                                weight:
                                  format: int32
                                  type: integer
                              required:
                              - preference
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the affinity requirements specified by this field are not met at scheduling
                              time, the pod will not be scheduled onto the node. If the affinity requirements
                              specified by this field cease to be met at some point during pod execution (e.g.
                              due to an update), the system may or may not try to eventually evict the pod from
                              its node.
                            properties:
                              nodeSelectorTerms:
                                items:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchFields:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                  type: object
                                type: array
                            required:
                            - nodeSelectorTerms
                            type: object
                        type: object
                      podAffinity:
                        description: >-
                          Describes pod affinity scheduling rules (e.g. co-locate this pod in the same
                          node, zone, etc. as some other pod(s)).
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the affinity
                              expressions specified by this field, but it may choose a node that violates one or
                              more of the expressions. The node that is most preferred is the one with the
                              greatest sum of weights, i.e. for each node that meets all of the scheduling
                              requirements (resource request, requiredDuringScheduling affinity expressions, etc.),
                              compute a sum by iterating through the elements of this field and adding "weight"
                              to the sum if the node has pods which matches the corresponding podAffinityTerm;
                              the node(s) with the highest sum are the most preferred.
                            items:
                              description: >-
                                The weights of all of the matched WeightedPodAffinityTerm fields are added
                                per-node to find the most preferred node(s)
                              properties:
                                podAffinityTerm:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the affinity requirements specified by this field are not met at scheduling
                              time, the pod will not be scheduled onto the node. If the affinity requirements
                              specified by this field cease to be met at some point during pod execution (e.g.
                              due to a pod label update), the system may or may not try to eventually evict the
                              pod from its node. When there are multiple elements, the lists of nodes
                              corresponding to each podAffinityTerm are intersected, i.e. all terms must be satisfied.
                            items:
                              description: >-
                                Defines a set of pods (namely those matching the labelSelector relative to the
                                given namespace(s)) that this pod should be co-located (affinity) or not
                                co-located (anti-affinity) with, where co-located is defined as running on a node whose
                                value of the label with key <topologyKey> matches that of any node on which a pod
                                of the set of pods is running
                              properties:
                                labelSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                matchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                mismatchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                namespaceSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                topologyKey:
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                        type: object
                      podAntiAffinity:
                        description: >-
                          Describes pod anti-affinity scheduling rules (e.g. avoid putting this pod in
                          the same node, zone, etc. as some other pod(s)).
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the
                              anti-affinity expressions specified by this field, but it may choose a node that violates
                              one or more of the expressions. The node that is most preferred is the one with
                              the greatest sum of weights, i.e. for each node that meets all of the scheduling
                              requirements (resource request, requiredDuringScheduling anti-affinity expressions,
                              etc.), compute a sum by iterating through the elements of this field and adding
                              "weight" to the sum if the node has pods which matches the corresponding
                              podAffinityTerm; the node(s) with the highest sum are the most preferred.
                            items:
                              description: >-
                                The weights of all of the matched WeightedPodAffinityTerm fields are added
                                per-node to find the most preferred node(s)
                              properties:
                                podAffinityTerm:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the anti-affinity requirements specified by this field are not met at
                              scheduling time, the pod will not be scheduled onto the node. If the anti-affinity
                              requirements specified by this field cease to be met at some point during pod
                              execution (e.g. due to a pod label update), the system may or may not try to eventually
                              evict the pod from its node. When there are multiple elements, the lists of nodes
                              corresponding to each podAffinityTerm are intersected, i.e. all terms must be
                              satisfied.
                            items:
                              description: >-
                                Defines a set of pods (namely those matching the labelSelector relative to the
                                given namespace(s)) that this pod should be co-located (affinity) or not
                                co-located (anti-affinity) with, where co-located is defined as running on a node whose
                                value of the label with key <topologyKey> matches that of any node on which a pod
                                of the set of pods is running
                              properties:
                                labelSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                matchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                mismatchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                namespaceSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                topologyKey:
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                        type: object
                    type: object
                  disruptionBudget:
                    description: Makes a PodDisruptionBudget for the pods.
                    properties:
                      maxUnavailable:
                        x-kubernetes-int-or-string: true
                      minAvailable:
                        x-kubernetes-int-or-string: true
                    type: object
                  hostNetwork:
                    description: >-
                      Runs the pods in their node's network, one to a node. An old pod then stops
                      before its successor starts.
                    type: boolean
                  image:
                    description: >-
                      The image; by default the version that this operator pins. For frp it needs a
                      shell, and frpc or frps on its path.
                    type: string
                  imagePullSecrets:
                    description: The pod's image pull secrets.
                    items:
                      description: >-
                        LocalObjectReference contains enough information to let you locate the
                        referenced object inside the same namespace.
                      properties:
                        name:
                          description: "Name of the referent. This field is effectively required, but due to backwards compatibility is allowed to be empty. Instances of this type with an empty value here are almost certainly wrong. More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names"
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  logLevel:
                    description: >-
                      How much it logs. At info frpc logs every probe, and at debug cloudflared logs
                      the headers of every request.
                    enum:
                    - warn
                    - error
                    - info
                    - debug
                    type: string
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: The pod's node selector.
                    type: object
                  podAnnotations:
                    additionalProperties:
                      type: string
                    description: Annotations for the pods.
                    type: object
                  podLabels:
                    additionalProperties:
                      type: string
                    description: More labels for the pods.
                    type: object
                  podSecurityContext:
                    description: >-
                      Replaces the pod's default security context, which meets the restricted Pod
                      Security level.
                    properties:
                      appArmorProfile:
                        description: >-
                          appArmorProfile is the AppArmor options to use by the containers in this pod.
                          Note that this field cannot be set when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile loaded on the node that should be used.
                              The profile must be preconfigured on the node to work. Must match the loaded name
                              of the profile. Must be set if and only if type is "Localhost".
                            type: string
                          type:
                            description: |-
                              type indicates which kind of AppArmor profile will be applied. Valid options are:
                                Localhost - a profile pre-loaded on the node.
                                RuntimeDefault - the container runtime's default profile.
                                Unconfined - no AppArmor enforcement.
                            type: string
                        required:
                        - type
                        type: object
                      fsGroup:
                        description: |-
                          A special supplemental group that applies to all containers in a pod. Some volume types allow the Kubelet to change the ownership of that volume to be owned by the pod:

                          1. The owning GID will be the FSGroup 2. The setgid bit is set (new files created in the volume will be owned by FSGroup) 3. The permission bits are OR'd with rw-rw----

                          If unset, the Kubelet will not modify the ownership and permissions of any volume. Note that this field cannot be set when spec.os.name is windows.
                        format: int64
                        type: integer
                      fsGroupChangePolicy:
                        description: "fsGroupChangePolicy defines behavior of changing ownership and permission of the volume before being exposed inside Pod. This field will only apply to volume types which support fsGroup based ownership(and permissions). It will have no effect on ephemeral volume types such as: secret, configmaps and emptydir. Valid values are \"OnRootMismatch\" and \"Always\". If not specified, \"Always\" is used. Note that this field cannot be set when spec.os.name is windows."
                        type: string
                      runAsGroup:
                        description: >-
                          The GID to run the entrypoint of the container process. Uses runtime default if
                          unset. May also be set in SecurityContext.  If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence for
                          that container. Note that this field cannot be set when spec.os.name is windows.
                        format: int64
                        type: integer
                      runAsNonRoot:
                        description: >-
                          Indicates that the container must run as a non-root user. If true, the Kubelet
                          will validate the image at runtime to ensure that it does not run as UID 0 (root)
                          and fail to start the container if it does. If unset or false, no such
                          validation will be performed. May also be set in SecurityContext.  If set in both
                          SecurityContext and PodSecurityContext, the value specified in SecurityContext takes
                          precedence.
                        type: boolean
                      runAsUser:
                        description: >-
                          The UID to run the entrypoint of the container process. Defaults to user
                          specified in image metadata if unspecified. May also be set in SecurityContext.  If set
                          in both SecurityContext and PodSecurityContext, the value specified in
                          SecurityContext takes precedence for that container. Note that this field cannot be set
                          when spec.os.name is windows.
                        format: int64
                        type: integer
                      seLinuxChangePolicy:
                        description: |-
                          seLinuxChangePolicy defines how the container's SELinux label is applied to all volumes used by the Pod. It has no effect on nodes that do not support SELinux or to volumes does not support SELinux. Valid values are "MountOption" and "Recursive".

                          "Recursive" means relabeling of all files on all Pod volumes by the container runtime. This may be slow for large volumes, but allows mixing privileged and unprivileged Pods sharing the same volume on the same node.

                          "MountOption" mounts all eligible Pod volumes with `-o context` mount option. This requires all Pods that share the same volume to use the same SELinux label. It is not possible to share the same volume among privileged and unprivileged Pods. Eligible volumes are in-tree FibreChannel and iSCSI volumes, and all CSI volumes whose CSI driver announces SELinux support by setting spec.seLinuxMount: true in their CSIDriver instance. Other volumes are always re-labelled recursively. "MountOption" value is allowed only when SELinuxMount feature gate is enabled.

                          If not specified and SELinuxMount feature gate is enabled, "MountOption" is used. If not specified and SELinuxMount feature gate is disabled, "MountOption" is used for ReadWriteOncePod volumes and "Recursive" for all other volumes.

                          This field affects only Pods that have SELinux label set, either in PodSecurityContext or in SecurityContext of all containers.

                          All Pods that use the same volume should use the same seLinuxChangePolicy, otherwise some pods can get stuck in ContainerCreating state. Note that this field cannot be set when spec.os.name is windows.
                        type: string
                      seLinuxOptions:
                        description: >-
                          The SELinux context to be applied to all containers. If unspecified, the
                          container runtime will allocate a random SELinux context for each container.  May also
                          be set in SecurityContext.  If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence for that container.
                          Note that this field cannot be set when spec.os.name is windows.
                        properties:
                          level:
                            description: Level is SELinux level label that applies to the container.
                            type: string
                          role:
                            description: Role is a SELinux role label that applies to the container.
                            type: string
                          type:
                            description: Type is a SELinux type label that applies to the container.
                            type: string
                          user:
                            description: User is a SELinux user label that applies to the container.
                            type: string
                        type: object
                      seccompProfile:
                        description: >-
                          The seccomp options to use by the containers in this pod. Note that this field
                          cannot be set when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile defined in a file on the node should be
                              used. The profile must be preconfigured on the node to work. Must be a descending
                              path, relative to the kubelet's configured seccomp profile location. Must be set
                              if type is "Localhost". Must NOT be set for any other type.
                            type: string
                          type:
                            description: |-
                              type indicates which kind of seccomp profile will be applied. Valid options are:

                              Localhost - a profile defined in a file on the node should be used. RuntimeDefault - the container runtime default profile should be used. Unconfined - no profile should be applied.
                            type: string
                        required:
                        - type
                        type: object
                      supplementalGroups:
                        description: >-
                          A list of groups applied to the first process run in each container, in
                          addition to the container's primary GID and fsGroup (if specified).  If the
                          SupplementalGroupsPolicy feature is enabled, the supplementalGroupsPolicy field determines
                          whether these are in addition to or instead of any group memberships defined in the
                          container image. If unspecified, no additional groups are added, though group
                          memberships defined in the container image may still be used, depending on the
                          supplementalGroupsPolicy field. Note that this field cannot be set when spec.os.name
                          is windows.
                        items:
                          format: int64
                          type: integer
                        type: array
                      supplementalGroupsPolicy:
                        description: >-
                          Defines how supplemental groups of the first container processes are
                          calculated. Valid values are "Merge" and "Strict". If not specified, "Merge" is used.
                          (Alpha) Using the field requires the SupplementalGroupsPolicy feature gate to be
                          enabled and the container runtime must implement support for this feature. Note that
                          this field cannot be set when spec.os.name is windows.
                        type: string
                      sysctls:
                        description: >-
                          Sysctls hold a list of namespaced sysctls used for the pod. Pods with
                          unsupported sysctls (by the container runtime) might fail to launch. Note that this field
                          cannot be set when spec.os.name is windows.
                        items:
                          description: Sysctl defines a kernel parameter to be set
                          properties:
                            name:
                              description: Name of a property to set
                              type: string
                            value:
                              description: Value of a property to set
                              type: string
                          required:
                          - name
                          - value
                          type: object
                        type: array
                      windowsOptions:
                        description: >-
                          The Windows specific settings applied to all containers. If unspecified, the
                          options within a container's SecurityContext will be used. If set in both
                          SecurityContext and PodSecurityContext, the value specified in SecurityContext takes
                          precedence. Note that this field cannot be set when spec.os.name is linux.
                        properties:
                          gmsaCredentialSpec:
                            description: >-
                              GMSACredentialSpec is where the GMSA admission webhook
                              (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the GMSA credential spec named
                              by the GMSACredentialSpecName field.
                            type: string
                          gmsaCredentialSpecName:
                            description: GMSACredentialSpecName is the name of the GMSA credential spec to use.
                            type: string
                          hostProcess:
                            description: >-
                              HostProcess determines if a container should be run as a 'Host Process'
                              container. All of a Pod's containers must have the same effective HostProcess value (it
                              is not allowed to have a mix of HostProcess containers and non-HostProcess
                              containers). In addition, if HostProcess is true then HostNetwork must also be set to
                              true.
                            type: boolean
                          runAsUserName:
                            description: >-
                              The UserName in Windows to run the entrypoint of the container process.
                              Defaults to the user specified in image metadata if unspecified. May also be set in
                              PodSecurityContext. If set in both SecurityContext and PodSecurityContext, the value
                              specified in SecurityContext takes precedence.
                            type: string
                        type: object
                    type: object
                  priorityClassName:
                    description: The pod's priority class.
                    type: string
                  replicas:
                    description: >-
                      The number of pods. Without it there is one at first, and an autoscaler may
                      change that.
                    format: int32
                    type: integer
                  resources:
                    description: >-
                      The container's resources. Memory defaults to a request of 128Mi and a limit of
                      512Mi.
                    properties:
                      claims:
                        description: |-
                          Claims lists the names of resources, defined in spec.resourceClaims, that are used by this container.

                          This is an alpha field and requires enabling the DynamicResourceAllocation feature gate.

                          This field is immutable. It can only be set for containers.
                        items:
                          description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                          properties:
                            name:
                              description: >-
                                Name must match the name of one entry in pod.spec.resourceClaims of the Pod
                                where this field is used. It makes that resource available inside a container.
                              type: string
                            request:
                              description: >-
                                Request is the name chosen for a request in the referenced claim. If empty,
                                everything from the claim is made available, otherwise only the result of this
                                request.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                      limits:
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                        description: "Limits describes the maximum amount of compute resources allowed. More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/"
                        type: object
                      requests:
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                        description: "Requests describes the minimum amount of compute resources required. If Requests is omitted for a container, it defaults to Limits if that is explicitly specified, otherwise to an implementation-defined value. Requests cannot exceed Limits. More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/"
                        type: object
                    type: object
                  securityContext:
                    description: Replaces the container's default security context.
                    properties:
                      allowPrivilegeEscalation:
                        description: "AllowPrivilegeEscalation controls whether a process can gain more privileges than its parent process. This bool directly controls if the no_new_privs flag will be set on the container process. AllowPrivilegeEscalation is true always when the container is: 1) run as Privileged 2) has CAP_SYS_ADMIN Note that this field cannot be set when spec.os.name is windows."
                        type: boolean
                      appArmorProfile:
                        description: >-
                          appArmorProfile is the AppArmor options to use by this container. If set, this
                          profile overrides the pod's appArmorProfile. Note that this field cannot be set
                          when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile loaded on the node that should be used.
                              The profile must be preconfigured on the node to work. Must match the loaded name
                              of the profile. Must be set if and only if type is "Localhost".
                            type: string
                          type:
                            description: |-
                              type indicates which kind of AppArmor profile will be applied. Valid options are:
                                Localhost - a profile pre-loaded on the node.
                                RuntimeDefault - the container runtime's default profile.
                                Unconfined - no AppArmor enforcement.
                            type: string
                        required:
                        - type
                        type: object
                      capabilities:
                        description: >-
                          The capabilities to add/drop when running containers. Defaults to the default
                          set of capabilities granted by the container runtime. Note that this field cannot
                          be set when spec.os.name is windows.
                        properties:
                          add:
                            description: Added capabilities
                            items:
                              type: string
                            type: array
                          drop:
                            description: Removed capabilities
                            items:
                              type: string
                            type: array
                        type: object
                      privileged:
                        description: >-
                          Run container in privileged mode. Processes in privileged containers are
                          essentially equivalent to root on the host. Defaults to false. Note that this field
                          cannot be set when spec.os.name is windows.
                        type: boolean
                      procMount:
                        description: >-
                          procMount denotes the type of proc mount to use for the containers. The default
                          value is Default which uses the container runtime defaults for readonly paths
                          and masked paths. This requires the ProcMountType feature flag to be enabled. Note
                          that this field cannot be set when spec.os.name is windows.
                        type: string
                      readOnlyRootFilesystem:
                        description: >-
                          Whether this container has a read-only root filesystem. Default is false. Note
                          that this field cannot be set when spec.os.name is windows.
                        type: boolean
                      runAsGroup:
                        description: >-
                          The GID to run the entrypoint of the container process. Uses runtime default if
                          unset. May also be set in PodSecurityContext.  If set in both SecurityContext
                          and PodSecurityContext, the value specified in SecurityContext takes precedence.
                          Note that this field cannot be set when spec.os.name is windows.
                        format: int64
                        type: integer
                      runAsNonRoot:
                        description: >-
                          Indicates that the container must run as a non-root user. If true, the Kubelet
                          will validate the image at runtime to ensure that it does not run as UID 0 (root)
                          and fail to start the container if it does. If unset or false, no such
                          validation will be performed. May also be set in PodSecurityContext.  If set in both
                          SecurityContext and PodSecurityContext, the value specified in SecurityContext takes
                          precedence.
                        type: boolean
                      runAsUser:
                        description: >-
                          The UID to run the entrypoint of the container process. Defaults to user
                          specified in image metadata if unspecified. May also be set in PodSecurityContext.  If
                          set in both SecurityContext and PodSecurityContext, the value specified in
                          SecurityContext takes precedence. Note that this field cannot be set when spec.os.name
                          is windows.
                        format: int64
                        type: integer
                      seLinuxOptions:
                        description: >-
                          The SELinux context to be applied to the container. If unspecified, the
                          container runtime will allocate a random SELinux context for each container.  May also
                          be set in PodSecurityContext.  If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence. Note that this field
                          cannot be set when spec.os.name is windows.
                        properties:
                          level:
                            description: Level is SELinux level label that applies to the container.
                            type: string
                          role:
                            description: Role is a SELinux role label that applies to the container.
                            type: string
                          type:
                            description: Type is a SELinux type label that applies to the container.
                            type: string
                          user:
                            description: User is a SELinux user label that applies to the container.
                            type: string
                        type: object
                      seccompProfile:
                        description: >-
                          The seccomp options to use by this container. If seccomp options are provided
                          at both the pod & container level, the container options override the pod options.
                          Note that this field cannot be set when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile defined in a file on the node should be
                              used. The profile must be preconfigured on the node to work. Must be a descending
                              path, relative to the kubelet's configured seccomp profile location. Must be set
                              if type is "Localhost". Must NOT be set for any other type.
                            type: string
                          type:
                            description: |-
                              type indicates which kind of seccomp profile will be applied. Valid options are:

                              Localhost - a profile defined in a file on the node should be used. RuntimeDefault - the container runtime default profile should be used. Unconfined - no profile should be applied.
                            type: string
                        required:
                        - type
                        type: object
                      windowsOptions:
                        description: >-
                          The Windows specific settings applied to all containers. If unspecified, the
                          options from the PodSecurityContext will be used. If set in both SecurityContext
                          and PodSecurityContext, the value specified in SecurityContext takes precedence.
                          Note that this field cannot be set when spec.os.name is linux.
                        properties:
                          gmsaCredentialSpec:
                            description: >-
                              GMSACredentialSpec is where the GMSA admission webhook
                              (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the GMSA credential spec named
                              by the GMSACredentialSpecName field.
                            type: string
                          gmsaCredentialSpecName:
                            description: GMSACredentialSpecName is the name of the GMSA credential spec to use.
                            type: string
                          hostProcess:
                            description: >-
                              HostProcess determines if a container should be run as a 'Host Process'
                              container. All of a Pod's containers must have the same effective HostProcess value (it
                              is not allowed to have a mix of HostProcess containers and non-HostProcess
                              containers). In addition, if HostProcess is true then HostNetwork must also be set to
                              true.
                            type: boolean
                          runAsUserName:
                            description: >-
                              The UserName in Windows to run the entrypoint of the container process.
                              Defaults to the user specified in image metadata if unspecified. May also be set in
                              PodSecurityContext. If set in both SecurityContext and PodSecurityContext, the value
                              specified in SecurityContext takes precedence.
                            type: string
                        type: object
                    type: object
                  tolerations:
                    description: The pod's tolerations.
                    items:
                      description: >-
                        The pod this Toleration is attached to tolerates any taint that matches the
                        triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: >-
                            Effect indicates the taint effect to match. Empty means match all taint
                            effects. When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: >-
                            Key is the taint key that the toleration applies to. Empty means match all
                            taint keys. If the key is empty, operator must be Exists; this combination means to
                            match all values and all keys.
                          type: string
                        operator:
                          description: >-
                            Operator represents a key's relationship to the value. Valid operators are
                            Exists and Equal. Defaults to Equal. Exists is equivalent to wildcard for value, so
                            that a pod can tolerate all taints of a particular category.
                          type: string
                        tolerationSeconds:
                          description: >-
                            TolerationSeconds represents the period of time the toleration (which must be
                            of effect NoExecute, otherwise this field is ignored) tolerates the taint. By
                            default, it is not set, which means tolerate the taint forever (do not evict). Zero
                            and negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: >-
                            Value is the taint value the toleration matches to. If the operator is Exists,
                            the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    type: array
                  topologySpreadConstraints:
                    description: How the pods spread. A constraint with no labelSelector selects these pods.
                    items:
                      description: >-
                        TopologySpreadConstraint specifies how to spread matching pods among the given
                        topology.
                      properties:
                        labelSelector:
                          description: >-
                            LabelSelector is used to find matching pods. Pods that match this label
                            selector are counted to determine the number of pods in their corresponding topology
                            domain.
                          properties:
                            matchExpressions:
                              description: >-
                                matchExpressions is a list of label selector requirements. The requirements are
                                ANDed.
                              items:
                                description: >-
                                  A label selector requirement is a selector that contains values, a key, and an
                                  operator that relates the key and values.
                                properties:
                                  key:
                                    type: string
                                  operator:
                                    type: string
                                  values:
                                    items:
                                      type: string
                                    type: array
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: >-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the
                                matchLabels map is equivalent to an element of matchExpressions, whose key field is
                                "key", the operator is "In", and the values array contains only "value". The
                                requirements are ANDed.
                              type: object
                          type: object
                        matchLabelKeys:
                          description: |-
                            MatchLabelKeys is a set of pod label keys to select the pods over which spreading will be calculated. The keys are used to lookup values from the incoming pod labels, those key-value labels are ANDed with labelSelector to select the group of existing pods over which spreading will be calculated for the incoming pod. The same key is forbidden to exist in both MatchLabelKeys and LabelSelector. MatchLabelKeys cannot be set when LabelSelector isn't set. Keys that don't exist in the incoming pod labels will be ignored. A null or empty list means only match against labelSelector.

                            This is a beta field and requires the MatchLabelKeysInPodTopologySpread feature gate to be enabled (enabled by default).
                          items:
                            type: string
                          type: array
                        maxSkew:
                          description: "MaxSkew describes the degree to which pods may be unevenly distributed. When `whenUnsatisfiable=DoNotSchedule`, it is the maximum permitted difference between the number of matching pods in the target topology and the global minimum. The global minimum is the minimum number of matching pods in an eligible domain or zero if the number of eligible domains is less than MinDomains. For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same labelSelector spread as 2/2/1: In this case, the global minimum is 1. | zone1 | zone2 | zone3 | |  P P  |  P P  |   P   | - if MaxSkew is 1, incoming pod can only be scheduled to zone3 to become 2/2/2; scheduling it onto zone1(zone2) would make the ActualSkew(3-1) on zone1(zone2) violate MaxSkew(1). - if MaxSkew is 2, incoming pod can be scheduled onto any zone. When `whenUnsatisfiable=ScheduleAnyway`, it is used to give higher precedence to topologies that satisfy it. It's a required field. Default value is 1 and 0 is not allowed."
                          format: int32
                          type: integer
                        minDomains:
                          description: |-
                            MinDomains indicates a minimum number of eligible domains. When the number of eligible domains with matching topology keys is less than minDomains, Pod Topology Spread treats "global minimum" as 0, and then the calculation of Skew is performed. And when the number of eligible domains with matching topology keys equals or greater than minDomains, this value has no effect on scheduling. As a result, when the number of eligible domains is less than minDomains, scheduler won't schedule more than maxSkew Pods to those domains. If value is nil, the constraint behaves as if MinDomains is equal to 1. Valid values are integers greater than 0. When value is not nil, WhenUnsatisfiable must be DoNotSchedule.

                            For example, in a 3-zone cluster, MaxSkew is set to 2, MinDomains is set to 5 and pods with the same labelSelector spread as 2/2/2: | zone1 | zone2 | zone3 | |  P P  |  P P  |  P P  | The number of domains is less than 5(MinDomains), so "global minimum" is treated as 0. In this situation, new pod with the same labelSelector cannot be scheduled, because computed skew will be 3(3 - 0) if new Pod is scheduled to any of the three zones, it will violate MaxSkew.
                          format: int32
                          type: integer
                        nodeAffinityPolicy:
                          description: |-
                            NodeAffinityPolicy indicates how we will treat Pod's nodeAffinity/nodeSelector when calculating pod topology spread skew. Options are: - Honor: only nodes matching nodeAffinity/nodeSelector are included in the calculations. - Ignore: nodeAffinity/nodeSelector are ignored. All nodes are included in the calculations.

                            If this value is nil, the behavior is equivalent to the Honor policy.
                          type: string
                        nodeTaintsPolicy:
                          description: |-
                            NodeTaintsPolicy indicates how we will treat node taints when calculating pod topology spread skew. Options are: - Honor: nodes without taints, along with tainted nodes for which the incoming pod has a toleration, are included. - Ignore: node taints are ignored. All nodes are included.

                            If this value is nil, the behavior is equivalent to the Ignore policy.
                          type: string
                        topologyKey:
                          description: >-
                            TopologyKey is the key of node labels. Nodes that have a label with this key
                            and identical values are considered to be in the same topology. We consider each
                            <key, value> as a "bucket", and try to put balanced number of pods into each
                            bucket. We define a domain as a particular instance of a topology. Also, we define an
                            eligible domain as a domain whose nodes meet the requirements of
                            nodeAffinityPolicy and nodeTaintsPolicy. e.g. If TopologyKey is "kubernetes.io/hostname", each
                            Node is a domain of that topology. And, if TopologyKey is
                            "topology.kubernetes.io/zone", each zone is a domain of that topology. It's a required field.
                          type: string
                        whenUnsatisfiable:
                          description: |-
                            WhenUnsatisfiable indicates how to deal with a pod if it doesn't satisfy the spread constraint. - DoNotSchedule (default) tells the scheduler not to schedule it. - ScheduleAnyway tells the scheduler to schedule the pod in any location,
                              but giving higher precedence to topologies that would help reduce the
                              skew.
                            A constraint is considered "Unsatisfiable" for an incoming pod if and only if every possible node assignment for that pod would violate "MaxSkew" on some topology. For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same labelSelector spread as 3/1/1: | zone1 | zone2 | zone3 | | P P P |   P   |   P   | If WhenUnsatisfiable is set to DoNotSchedule, incoming pod can only be scheduled to zone2(zone3) to become 3/2/1(3/1/2) as ActualSkew(2-1) on zone2(zone3) satisfies MaxSkew(1). In other words, the cluster can still be imbalanced, but scheduler won't make it *more* imbalanced. It's a required field.
                          type: string
                      required:
                      - maxSkew
                      - topologyKey
                      - whenUnsatisfiable
                      type: object
                    type: array
                type: object
              default:
                description: >-
                  Takes the new sources of this kind that name no tunnel, when several tunnels
                  would admit them.
                type: boolean
              deletionPolicy:
                description: >-
                  Whether deleting the tunnel deletes its DNS records, or keeps them. Its pods
                  always stop.
                enum:
                - Delete
                - Retain
                type: string
              dns:
                description: Hands the tunnel's hostnames to external-dns.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations for the DNSEndpoint.
                    type: object
                  cnameTarget:
                    description: "What records point at: a name, or an address for an A or AAAA record. By default Towonel takes the operator's --dns-edge-target for the region, and frp the server's public address."
                    type: string
                  defaultTTL:
                    default: 300
                    description: The records' time to live, in seconds.
                    format: int32
                    type: integer
                  includeWildcards:
                    description: Also publish hostnames that begin with "*.".
                    type: boolean
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels for the DNSEndpoint.
                    type: object
                  mode:
                    default: Disabled
                    description: >-
                      DNSEndpoint writes one such object, with records for each hostname that the
                      remote side has confirmed.
                    enum:
                    - Disabled
                    - DNSEndpoint
                    type: string
                  namespace:
                    description: The namespace of the DNSEndpoint; the tunnel's by default.
                    type: string
                  providerSpecific:
                    description: Provider settings for every record.
                    items:
                      properties:
                        name:
                          description: The setting's name, as external-dns spells it.
                          maxLength: 253
                          minLength: 1
                          type: string
                        value:
                          description: Its value.
                          maxLength: 4096
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 100
                    type: array
                type: object
              policy:
                description: >-
                  What other namespaces may do with this tunnel; its own namespace may do
                  everything. When absent, the operator's --default-policy decides. An empty list allows
                  no other namespace.
                items:
                  properties:
                    allowAgents:
                      description: >-
                        Whether they may run agents. An agent is given the token, and so controls the
                        whole tunnel.
                      type: boolean
                    allowOrigin:
                      description: Whether they may send traffic to any address, not only to their own pods.
                      type: boolean
                    hostnames:
                      description: "Hostnames they may claim: an exact name, \"*.zone\" for every name under a zone, or \"*\"."
                      items:
                        type: string
                      type: array
                    namespaces:
                      description: The namespaces that the rule is for, or "*" for all.
                      items:
                        type: string
                      type: array
                    ports:
                      description: "Public ports they may claim: a number, a range such as \"30000-30100\", \"auto\" for one that is picked for them, or \"*\"."
                      items:
                        x-kubernetes-int-or-string: true
                      type: array
                  required:
                  - namespaces
                  type: object
                type: array
              routes:
                description: Routes that no annotated object stands behind.
                items:
                  properties:
                    bandwidthLimit:
                      description: The most that one pod carries in a second, such as 10MB or 512KB.
                      type: string
                    dnsRecord:
                      description: false keeps the hostname out of DNS.
                      type: boolean
                    healthCheck:
                      description: >-
                        tcp, or a path to ask for over plain HTTP. The route is served only while that
                        succeeds.
                      type: string
                    hostHeader:
                      description: "With originScheme http: the Host header that the origin is sent."
                      type: string
                    hostname:
                      description: A public hostname. "*.example.com" covers any depth. Give this or protocol.
                      type: string
                    name:
                      description: >-
                        Names a port, for its status and for visitors; by default its protocol and
                        number.
                      type: string
                    origin:
                      description: host:port to send the traffic to; only a host for a range.
                      type: string
                    originScheme:
                      description: https (the default) passes a hostname's TLS through; http serves it with no TLS.
                      type: string
                    path:
                      description: "With originScheme http: only requests under this prefix."
                      minLength: 1
                      nullable: true
                      type: string
                    peerToPeer:
                      description: Visitors of a TCP route connect directly (xtcp), where the NATs allow it.
                      type: boolean
                    port:
                      description: The public port. With a protocol, give this or visitorSecret.
                      format: int32
                      maximum: 65535.0
                      minimum: 1.0
                      type: integer
                    portEnd:
                      description: The last of up to 512 public ports, each sent to the same number on the origin.
                      format: int32
                      maximum: 65535.0
                      minimum: 1.0
                      type: integer
                    protocol:
                      description: A public port, or with visitorSecret a private one. Give this or hostname.
                      enum:
                      - tcp
                      - udp
                      type: string
                    proxyProtocol:
                      description: v2 sends the origin a PROXY header; none (the default) does not.
                      type: string
                    server:
                      description: >-
                        Names from spec.servers, with commas between them; by default the first with
                        room.
                      type: string
                    visitorSecret:
                      description: >-
                        A Secret in this namespace with a key. The route then has no public port, and
                        only visitors reach it.
                      type: string
                    visitorSecretKey:
                      description: The entry of that Secret; by default secretKey.
                      type: string
                    visitorUsers:
                      description: The frp users that may visit, or "*"; by default only the server entry's own.
                      items:
                        type: string
                      type: array
                  required:
                  - origin
                  type: object
                type: array
              servers:
                description: >-
                  The frps servers. With several, a source gets the first where its ports are
                  allowed and free.
                items:
                  properties:
                    allowedPorts:
                      description: "The public ports that routes may have: numbers, or ranges such as \"8000-9000\". By default any."
                      items:
                        x-kubernetes-int-or-string: true
                      type: array
                    host:
                      description: The name or address at which frps takes logins.
                      type: string
                    httpPort:
                      description: Its vhostHTTPPort, which no TCP route can have. 0 says that it has none.
                      format: int32
                      maximum: 65535.0
                      minimum: 0.0
                      type: integer
                    httpsPort:
                      description: Its vhostHTTPSPort, which no TCP route can have. 0 says that it has none.
                      format: int32
                      maximum: 65535.0
                      minimum: 0.0
                      type: integer
                    name:
                      description: What towonel.io/server calls it. Routes stay with the name.
                      type: string
                    oidc:
                      description: Logs in with OIDC client credentials instead of a token.
                      properties:
                        audience:
                          description: The audience that frps expects.
                          type: string
                        clientIdSecretRef:
                          description: The Secret with the client's id.
                          properties:
                            key:
                              description: The key in the Secret; "token" when empty.
                              type: string
                            name:
                              description: The Secret's name.
                              type: string
                          required:
                          - name
                          type: object
                        clientSecretRef:
                          description: The Secret with the client's secret.
                          properties:
                            key:
                              description: The key in the Secret; "token" when empty.
                              type: string
                            name:
                              description: The Secret's name.
                              type: string
                          required:
                          - name
                          type: object
                        scope:
                          description: Scopes, with spaces between them.
                          type: string
                        tokenUrl:
                          description: The provider's token endpoint.
                          type: string
                      required:
                      - clientIdSecretRef
                      - clientSecretRef
                      - tokenUrl
                      type: object
                    poolCount:
                      description: How many connections are opened ahead of need.
                      format: int32
                      type: integer
                    port:
                      description: Its port for this protocol; by default 7000.
                      format: int32
                      maximum: 65535.0
                      minimum: 1.0
                      type: integer
                    protocol:
                      description: How frpc reaches it. For wss, a reverse proxy must end TLS in front of frps.
                      enum:
                      - tcp
                      - kcp
                      - quic
                      - websocket
                      - wss
                      type: string
                    proxy:
                      description: A proxy on the way out, for tcp, websocket and wss.
                      properties:
                        passwordSecretRef:
                          description: The Secret with the password.
                          properties:
                            key:
                              description: The key in the Secret; "token" when empty.
                              type: string
                            name:
                              description: The Secret's name.
                              type: string
                          required:
                          - name
                          type: object
                        url:
                          description: >-
                            Such as http://proxy.internal:3128, or socks5 or ntlm, with no user or password
                            in it.
                          type: string
                        usernameSecretRef:
                          description: The Secret with the user's name.
                          properties:
                            key:
                              description: The key in the Secret; "token" when empty.
                              type: string
                            name:
                              description: The Secret's name.
                              type: string
                          required:
                          - name
                          type: object
                      required:
                      - url
                      type: object
                    publicAddress:
                      description: >-
                        The name or address that visitors use, and DNS records point at; by default the
                        host.
                      type: string
                    serverRef:
                      description: >-
                        An FrpServer in this namespace, which gives the address, the token, the CA and
                        the ports.
                      properties:
                        name:
                          description: Its name, in this namespace.
                          type: string
                      required:
                      - name
                      type: object
                    stunServer:
                      description: >-
                        host:port of the STUN server for peer-to-peer routes; by default frp's, which
                        is a third party's.
                      type: string
                    subdomainHost:
                      description: Its subDomainHost, under which it takes only names of one more label.
                      type: string
                    tcpMux:
                      description: false for a server that has tcpMux off.
                      type: boolean
                    tls:
                      description: How the server is verified. The connection always has TLS.
                      properties:
                        caSecretRef:
                          description: >-
                            The Secret with the CA of the server's certificate. Here the key is "ca.crt"
                            when empty.
                          properties:
                            key:
                              description: The key in the Secret; "token" when empty.
                              type: string
                            name:
                              description: The Secret's name.
                              type: string
                          required:
                          - name
                          type: object
                        clientCertificateSecret:
                          description: A Secret with tls.crt and tls.key, for a server that asks for a certificate.
                          type: string
                        serverName:
                          description: The name on the server's certificate; by default the host.
                          type: string
                        systemCA:
                          description: Verifies the server by the image's public CAs instead.
                          type: boolean
                      type: object
                    tokenSecretRef:
                      description: The Secret, in this namespace, with its token.
                      properties:
                        key:
                          description: The key in the Secret; "token" when empty.
                          type: string
                        name:
                          description: The Secret's name.
                          type: string
                      required:
                      - name
                      type: object
                    user:
                      description: The frp user, which frps puts before each route's name.
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 16
                minItems: 1
                type: array
            required:
            - servers
            type: object
          status:
            default:
              observedGeneration: -1
            description: What the operator last saw and did.
            properties:
              agents:
                description: The agents whose pods may serve this tunnel.
                items:
                  properties:
                    generated:
                      description: Whether the operator made it.
                      type: boolean
                    name:
                      description: Their name.
                      type: string
                    namespace:
                      description: The namespace of the agent and its Deployment.
                      type: string
                  required:
                  - name
                  - namespace
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              conditions:
                description: What works and what does not, with the fix.
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
              phase:
                description: Follows the Ready condition.
                enum:
                - Pending
                - Ready
                - Error
                type: string
              routes:
                description: >-
                  Every route, with its origin, sources and state. The first source of a route
                  holds it against newcomers.
                items:
                  properties:
                    address:
                      description: The public address that clients connect to, with port.
                      type: string
                    hostname:
                      description: The public hostname of an https route.
                      type: string
                    idleTimeoutSeconds:
                      description: Seconds after which a silent UDP flow is forgotten, when that was set.
                      format: int32
                      type: integer
                    message:
                      description: What is wrong, and the fix.
                      type: string
                    name:
                      description: The entry name of a tcp or udp route.
                      type: string
                    options:
                      description: Its other settings.
                      properties:
                        access:
                          description: >-
                            The Access policies that a visitor must pass, in the order in which they are
                            tried.
                          items:
                            type: string
                          type: array
                        bandwidthLimit:
                          description: The most that one pod carries in a second.
                          type: string
                        dnsName:
                          description: The name that DNS gives to a public port's address.
                          type: string
                        healthCheck:
                          description: The route is served only while its origin passes this check.
                          properties:
                            path:
                              description: What is asked for over plain HTTP. Without it, a TCP connection is enough.
                              type: string
                          type: object
                        hostHeader:
                          description: The Host header that the origin is sent.
                          type: string
                        originCall:
                          description: How the origin is called, where the tunnel ends TLS.
                          properties:
                            scheme:
                              description: What the origin speaks.
                              enum:
                              - http
                              - https
                              - tcp
                              - ssh
                              - rdp
                              - smb
                              type: string
                            serverName:
                              description: >-
                                The name that its certificate must have; by default the one that it is asked
                                for.
                              type: string
                            tuning:
                              description: Timeouts and the like.
                              properties:
                                connectTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                disableChunkedEncoding:
                                  type: boolean
                                http2Origin:
                                  type: boolean
                                keepAliveConnections:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                keepAliveTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                noHappyEyeballs:
                                  type: boolean
                                tcpKeepAlive:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                tlsTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                              type: object
                            unverified:
                              description: Its certificate is not checked.
                              type: boolean
                          type: object
                        pinnedServers:
                          description: The servers that its source asked for.
                          items:
                            type: string
                          type: array
                        privateNetwork:
                          description: "Makes the route private: its port is on a private network, and only members reach it."
                          type: boolean
                        termination:
                          description: >-
                            TLS ends in a proxy that the operator runs beside the source. The route's
                            origin is that proxy.
                          properties:
                            h2c:
                              description: The upstream is sent HTTP/2.
                              type: boolean
                            issuer:
                              description: The cert-manager issuer that fills that Secret, as Kind/name.
                              type: string
                            secret:
                              default: ""
                              description: The Secret with the certificate, in the namespace of the route's source.
                              type: string
                            upstream:
                              default: ""
                              description: Where the proxy sends plain HTTP.
                              type: string
                          type: object
                        visitors:
                          description: "Makes the route private: it has no public port, and only holders of a key reach it."
                          properties:
                            key:
                              default: ""
                              description: The entry of that Secret.
                              type: string
                            peerToPeer:
                              description: Visitors connect directly, not through the server.
                              type: boolean
                            secret:
                              default: ""
                              description: The Secret with the key, in the namespace of the route's source.
                              type: string
                            users:
                              description: The users that may visit, beside holding the key.
                              items:
                                type: string
                              type: array
                          type: object
                      type: object
                    origin:
                      description: Where agents send the traffic.
                      type: string
                    path:
                      description: The prefix of the paths that an http route takes.
                      type: string
                    port:
                      description: The public port, or the first of a range.
                      format: int32
                      type: integer
                    portEnd:
                      description: The last public port of a range.
                      format: int32
                      type: integer
                    protocol:
                      description: How clients reach it.
                      enum:
                      - https
                      - http
                      - tcp
                      - udp
                      type: string
                    proxyProtocol:
                      description: Whether a PROXY header is sent to the origin, when that was set.
                      enum:
                      - none
                      - v2
                      type: string
                    reason:
                      description: The code of the finding that explains the state.
                      type: string
                    servers:
                      description: The servers of the pool that it is on.
                      items:
                        type: string
                      type: array
                    sources:
                      description: The objects that claim it, as Kind/namespace/name.
                      items:
                        type: string
                      type: array
                    state:
                      description: "Ready: it is being served. Held: its source is gone, and its port is kept for a while."
                      enum:
                      - Pending
                      - Ready
                      - Refused
                      - Held
                      type: string
                    until:
                      description: >-
                        When a held port is released, a port that could not be bound is tried again, or
                        a withdrawal counts as late.
                      format: date-time
                      type: string
                  required:
                  - protocol
                  - sources
                  - state
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              servers:
                description: How each server stands.
                items:
                  properties:
                    address:
                      description: Its public address.
                      type: string
                    connectors:
                      description: How many pods it should have.
                      format: int32
                      type: integer
                    loggedIn:
                      description: How many are logged in to it.
                      format: int32
                      type: integer
                    name:
                      description: Its name in the spec.
                      type: string
                  type: object
                type: array
              summary:
                description: How many routes are ready, pending, refused and being withdrawn.
                type: string
              withdrawing:
                description: >-
                  Routes that are no longer wanted, but that a pod may still serve. They count as
                  public until they leave this list.
                items:
                  properties:
                    address:
                      description: The public address that clients connect to, with port.
                      type: string
                    hostname:
                      description: The public hostname of an https route.
                      type: string
                    idleTimeoutSeconds:
                      description: Seconds after which a silent UDP flow is forgotten, when that was set.
                      format: int32
                      type: integer
                    message:
                      description: What is wrong, and the fix.
                      type: string
                    name:
                      description: The entry name of a tcp or udp route.
                      type: string
                    options:
                      description: Its other settings.
                      properties:
                        access:
                          description: >-
                            The Access policies that a visitor must pass, in the order in which they are
                            tried.
                          items:
                            type: string
                          type: array
                        bandwidthLimit:
                          description: The most that one pod carries in a second.
                          type: string
                        dnsName:
                          description: The name that DNS gives to a public port's address.
                          type: string
                        healthCheck:
                          description: The route is served only while its origin passes this check.
                          properties:
                            path:
                              description: What is asked for over plain HTTP. Without it, a TCP connection is enough.
                              type: string
                          type: object
                        hostHeader:
                          description: The Host header that the origin is sent.
                          type: string
                        originCall:
                          description: How the origin is called, where the tunnel ends TLS.
                          properties:
                            scheme:
                              description: What the origin speaks.
                              enum:
                              - http
                              - https
                              - tcp
                              - ssh
                              - rdp
                              - smb
                              type: string
                            serverName:
                              description: >-
                                The name that its certificate must have; by default the one that it is asked
                                for.
                              type: string
                            tuning:
                              description: Timeouts and the like.
                              properties:
                                connectTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                disableChunkedEncoding:
                                  type: boolean
                                http2Origin:
                                  type: boolean
                                keepAliveConnections:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                keepAliveTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                noHappyEyeballs:
                                  type: boolean
                                tcpKeepAlive:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                tlsTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                              type: object
                            unverified:
                              description: Its certificate is not checked.
                              type: boolean
                          type: object
                        pinnedServers:
                          description: The servers that its source asked for.
                          items:
                            type: string
                          type: array
                        privateNetwork:
                          description: "Makes the route private: its port is on a private network, and only members reach it."
                          type: boolean
                        termination:
                          description: >-
                            TLS ends in a proxy that the operator runs beside the source. The route's
                            origin is that proxy.
                          properties:
                            h2c:
                              description: The upstream is sent HTTP/2.
                              type: boolean
                            issuer:
                              description: The cert-manager issuer that fills that Secret, as Kind/name.
                              type: string
                            secret:
                              default: ""
                              description: The Secret with the certificate, in the namespace of the route's source.
                              type: string
                            upstream:
                              default: ""
                              description: Where the proxy sends plain HTTP.
                              type: string
                          type: object
                        visitors:
                          description: "Makes the route private: it has no public port, and only holders of a key reach it."
                          properties:
                            key:
                              default: ""
                              description: The entry of that Secret.
                              type: string
                            peerToPeer:
                              description: Visitors connect directly, not through the server.
                              type: boolean
                            secret:
                              default: ""
                              description: The Secret with the key, in the namespace of the route's source.
                              type: string
                            users:
                              description: The users that may visit, beside holding the key.
                              items:
                                type: string
                              type: array
                          type: object
                      type: object
                    origin:
                      description: Where agents send the traffic.
                      type: string
                    path:
                      description: The prefix of the paths that an http route takes.
                      type: string
                    port:
                      description: The public port, or the first of a range.
                      format: int32
                      type: integer
                    portEnd:
                      description: The last public port of a range.
                      format: int32
                      type: integer
                    protocol:
                      description: How clients reach it.
                      enum:
                      - https
                      - http
                      - tcp
                      - udp
                      type: string
                    proxyProtocol:
                      description: Whether a PROXY header is sent to the origin, when that was set.
                      enum:
                      - none
                      - v2
                      type: string
                    reason:
                      description: The code of the finding that explains the state.
                      type: string
                    servers:
                      description: The servers of the pool that it is on.
                      items:
                        type: string
                      type: array
                    sources:
                      description: The objects that claim it, as Kind/namespace/name.
                      items:
                        type: string
                      type: array
                    state:
                      description: "Ready: it is being served. Held: its source is gone, and its port is kept for a while."
                      enum:
                      - Pending
                      - Ready
                      - Refused
                      - Held
                      type: string
                    until:
                      description: >-
                        When a held port is released, a port that could not be bound is tried again, or
                        a withdrawal counts as late.
                      format: date-time
                      type: string
                  required:
                  - protocol
                  - sources
                  - state
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        title: FrpTunnel
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: frpvisitors.towonel.io
spec:
  group: towonel.io
  names:
    kind: FrpVisitor
    plural: frpvisitors
    singular: frpvisitor
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .spec.route
      name: Route
      type: string
    - jsonPath: .status.address
      name: Address
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          An FrpVisitor makes a private route of another cluster a ClusterIP Service in
          this one.
        properties:
          spec:
            description: What the visitor should be.
            properties:
              connector:
                description: The frpc pods.
                properties:
                  affinity:
                    description: The pod's affinity.
                    properties:
                      nodeAffinity:
                        description: Describes node affinity scheduling rules for the pod.
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the affinity
                              expressions specified by this field, but it may choose a node that violates one or
                              more of the expressions. The node that is most preferred is the one with the
                              greatest sum of weights, i.e. for each node that meets all of the scheduling
                              requirements (resource request, requiredDuringScheduling affinity expressions, etc.),
                              compute a sum by iterating through the elements of this field and adding "weight"
                              to the sum if the node matches the corresponding matchExpressions; the node(s)
                              with the highest sum are the most preferred.
                            items:
                              description: >-
                                An empty preferred scheduling term matches all objects with implicit weight 0
                                (i.e. it's a no-op). A null preferred scheduling term matches no objects (i.e. is
                                also a no-op).
                              properties:
                                preference:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchFields:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                  type: object
                                weight:
                                  format: int32
                                  type: integer
                              required:
                              - preference
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the affinity requirements specified by this field are not met at scheduling
                              time, the pod will not be scheduled onto the node. If the affinity requirements
                              specified by this field cease to be met at some point during pod execution (e.g.
                              due to an update), the system may or may not try to eventually evict the pod from
                              its node.
                            properties:
                              nodeSelectorTerms:
                                items:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchFields:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                  type: object
                                type: array
                            required:
                            - nodeSelectorTerms
                            type: object
                        type: object
                      podAffinity:
                        description: >-
                          Describes pod affinity scheduling rules (e.g. co-locate this pod in the same
                          node, zone, etc. as some other pod(s)).
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the affinity
                              expressions specified by this field, but it may choose a node that violates one or
                              more of the expressions. The node that is most preferred is the one with the
                              greatest sum of weights, i.e. for each node that meets all of the scheduling
                              requirements (resource request, requiredDuringScheduling affinity expressions, etc.),
                              compute a sum by iterating through the elements of this field and adding "weight"
                              to the sum if the node has pods which matches the corresponding podAffinityTerm;
                              the node(s) with the highest sum are the most preferred.
                            items:
                              description: >-
                                The weights of all of the matched WeightedPodAffinityTerm fields are added
                                per-node to find the most preferred node(s)
                              properties:
                                podAffinityTerm:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the affinity requirements specified by this field are not met at scheduling
                              time, the pod will not be scheduled onto the node. If the affinity requirements
                              specified by this field cease to be met at some point during pod execution (e.g.
                              due to a pod label update), the system may or may not try to eventually evict the
                              pod from its node. When there are multiple elements, the lists of nodes
                              corresponding to each podAffinityTerm are intersected, i.e. all terms must be satisfied.
                            items:
                              description: >-
                                Defines a set of pods (namely those matching the labelSelector relative to the
                                given namespace(s)) that this pod should be co-located (affinity) or not
                                co-located (anti-affinity) with, where co-located is defined as running on a node whose
                                value of the label with key <topologyKey> matches that of any node on which a pod
                                of the set of pods is running
                              properties:
                                labelSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                matchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                mismatchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                namespaceSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                topologyKey:
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                        type: object
                      podAntiAffinity:
                        description: >-
                          Describes pod anti-affinity scheduling rules (e.g. avoid putting this pod in
                          the same node, zone, etc. as some other pod(s)).
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the
                              anti-affinity expressions specified by this field, but it may choose a node that violates
                              one or more of the expressions. The node that is most preferred is the one with
                              the greatest sum of weights, i.e. for each node that meets all of the scheduling
                              requirements (resource request, requiredDuringScheduling anti-affinity expressions,
                              etc.), compute a sum by iterating through the elements of this field and adding
                              "weight" to the sum if the node has pods which matches the corresponding
                              podAffinityTerm; the node(s) with the highest sum are the most preferred.
                            items:
                              description: >-
                                The weights of all of the matched WeightedPodAffinityTerm fields are added
                                per-node to find the most preferred node(s)
                              properties:
                                podAffinityTerm:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the anti-affinity requirements specified by this field are not met at
                              scheduling time, the pod will not be scheduled onto the node. If the anti-affinity
                              requirements specified by this field cease to be met at some point during pod
                              execution (e.g. due to a pod label update), the system may or may not try to eventually
                              evict the pod from its node. When there are multiple elements, the lists of nodes
                              corresponding to each podAffinityTerm are intersected, i.e. all terms must be
                              satisfied.
                            items:
                              description: >-
                                Defines a set of pods (namely those matching the labelSelector relative to the
                                given namespace(s)) that this pod should be co-located (affinity) or not
                                co-located (anti-affinity) with, where co-located is defined as running on a node whose
                                value of the label with key <topologyKey> matches that of any node on which a pod
                                of the set of pods is running
                              properties:
                                labelSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                matchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                mismatchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                namespaceSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                topologyKey:
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                        type: object
                    type: object
                  disruptionBudget:
                    description: Makes a PodDisruptionBudget for the pods.
                    properties:
                      maxUnavailable:
                        x-kubernetes-int-or-string: true
                      minAvailable:
                        x-kubernetes-int-or-string: true
                    type: object
                  hostNetwork:
                    description: >-
                      Runs the pods in their node's network, one to a node. An old pod then stops
                      before its successor starts.
                    type: boolean
                  image:
                    description: >-
                      The image; by default the version that this operator pins. For frp it needs a
                      shell, and frpc or frps on its path.
                    type: string
                  imagePullSecrets:
                    description: The pod's image pull secrets.
                    items:
                      description: >-
                        LocalObjectReference contains enough information to let you locate the
                        referenced object inside the same namespace.
                      properties:
                        name:
                          description: "Name of the referent. This field is effectively required, but due to backwards compatibility is allowed to be empty. Instances of this type with an empty value here are almost certainly wrong. More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names"
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  logLevel:
                    description: >-
                      How much it logs. At info frpc logs every probe, and at debug cloudflared logs
                      the headers of every request.
                    enum:
                    - warn
                    - error
                    - info
                    - debug
                    type: string
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: The pod's node selector.
                    type: object
                  podAnnotations:
                    additionalProperties:
                      type: string
                    description: Annotations for the pods.
                    type: object
                  podLabels:
                    additionalProperties:
                      type: string
                    description: More labels for the pods.
                    type: object
                  podSecurityContext:
                    description: >-
                      Replaces the pod's default security context, which meets the restricted Pod
                      Security level.
                    properties:
                      appArmorProfile:
                        description: >-
                          appArmorProfile is the AppArmor options to use by the containers in this pod.
                          Note that this field cannot be set when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile loaded on the node that should be used.
                              The profile must be preconfigured on the node to work. Must match the loaded name
                              of the profile. Must be set if and only if type is "Localhost".
                            type: string
                          type:
                            description: |-
                              type indicates which kind of AppArmor profile will be applied. Valid options are:
                                Localhost - a profile pre-loaded on the node.
                                RuntimeDefault - the container runtime's default profile.
                                Unconfined - no AppArmor enforcement.
                            type: string
                        required:
                        - type
                        type: object
                      fsGroup:
                        description: |-
                          A special supplemental group that applies to all containers in a pod. Some volume types allow the Kubelet to change the ownership of that volume to be owned by the pod:

                          1. The owning GID will be the FSGroup 2. The setgid bit is set (new files created in the volume will be owned by FSGroup) 3. The permission bits are OR'd with rw-rw----

                          If unset, the Kubelet will not modify the ownership and permissions of any volume. Note that this field cannot be set when spec.os.name is windows.
                        format: int64
                        type: integer
                      fsGroupChangePolicy:
                        description: "fsGroupChangePolicy defines behavior of changing ownership and permission of the volume before being exposed inside Pod. This field will only apply to volume types which support fsGroup based ownership(and permissions). It will have no effect on ephemeral volume types such as: secret, configmaps and emptydir. Valid values are \"OnRootMismatch\" and \"Always\". If not specified, \"Always\" is used. Note that this field cannot be set when spec.os.name is windows."
                        type: string
                      runAsGroup:
                        description: >-
                          The GID to run the entrypoint of the container process. Uses runtime default if
                          unset. May also be set in SecurityContext.  If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence for
                          that container. Note that this field cannot be set when spec.os.name is windows.
                        format: int64
                        type: integer
                      runAsNonRoot:
                        description: >-
                          Indicates that the container must run as a non-root user. If true, the Kubelet
                          will validate the image at runtime to ensure that it does not run as UID 0 (root)
                          and fail to start the container if it does. If unset or false, no such
                          validation will be performed. May also be set in SecurityContext.  If set in both
                          SecurityContext and PodSecurityContext, the value specified in SecurityContext takes
                          precedence.
                        type: boolean
                      runAsUser:
                        description: >-
                          The UID to run the entrypoint of the container process. Defaults to user
                          specified in image metadata if unspecified. May also be set in SecurityContext.  If set
                          in both SecurityContext and PodSecurityContext, the value specified in
                          SecurityContext takes precedence for that container. Note that this field cannot be set
                          when spec.os.name is windows.
                        format: int64
                        type: integer
                      seLinuxChangePolicy:
                        description: |-
                          seLinuxChangePolicy defines how the container's SELinux label is applied to all volumes used by the Pod. It has no effect on nodes that do not support SELinux or to volumes does not support SELinux. Valid values are "MountOption" and "Recursive".

                          "Recursive" means relabeling of all files on all Pod volumes by the container runtime. This may be slow for large volumes, but allows mixing privileged and unprivileged Pods sharing the same volume on the same node.

                          "MountOption" mounts all eligible Pod volumes with `-o context` mount option. This requires all Pods that share the same volume to use the same SELinux label. It is not possible to share the same volume among privileged and unprivileged Pods. Eligible volumes are in-tree FibreChannel and iSCSI volumes, and all CSI volumes whose CSI driver announces SELinux support by setting spec.seLinuxMount: true in their CSIDriver instance. Other volumes are always re-labelled recursively. "MountOption" value is allowed only when SELinuxMount feature gate is enabled.

                          If not specified and SELinuxMount feature gate is enabled, "MountOption" is used. If not specified and SELinuxMount feature gate is disabled, "MountOption" is used for ReadWriteOncePod volumes and "Recursive" for all other volumes.

                          This field affects only Pods that have SELinux label set, either in PodSecurityContext or in SecurityContext of all containers.

                          All Pods that use the same volume should use the same seLinuxChangePolicy, otherwise some pods can get stuck in ContainerCreating state. Note that this field cannot be set when spec.os.name is windows.
                        type: string
                      seLinuxOptions:
                        description: >-
                          The SELinux context to be applied to all containers. If unspecified, the
                          container runtime will allocate a random SELinux context for each container.  May also
                          be set in SecurityContext.  If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence for that container.
                          Note that this field cannot be set when spec.os.name is windows.
                        properties:
                          level:
                            description: Level is SELinux level label that applies to the container.
                            type: string
                          role:
                            description: Role is a SELinux role label that applies to the container.
                            type: string
                          type:
                            description: Type is a SELinux type label that applies to the container.
                            type: string
                          user:
                            description: User is a SELinux user label that applies to the container.
                            type: string
                        type: object
                      seccompProfile:
                        description: >-
                          The seccomp options to use by the containers in this pod. Note that this field
                          cannot be set when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile defined in a file on the node should be
                              used. The profile must be preconfigured on the node to work. Must be a descending
                              path, relative to the kubelet's configured seccomp profile location. Must be set
                              if type is "Localhost". Must NOT be set for any other type.
                            type: string
                          type:
                            description: |-
                              type indicates which kind of seccomp profile will be applied. Valid options are:

                              Localhost - a profile defined in a file on the node should be used. RuntimeDefault - the container runtime default profile should be used. Unconfined - no profile should be applied.
                            type: string
                        required:
                        - type
                        type: object
                      supplementalGroups:
                        description: >-
                          A list of groups applied to the first process run in each container, in
                          addition to the container's primary GID and fsGroup (if specified).  If the
                          SupplementalGroupsPolicy feature is enabled, the supplementalGroupsPolicy field determines
                          whether these are in addition to or instead of any group memberships defined in the
                          container image. If unspecified, no additional groups are added, though group
                          memberships defined in the container image may still be used, depending on the
                          supplementalGroupsPolicy field. Note that this field cannot be set when spec.os.name
                          is windows.
                        items:
                          format: int64
                          type: integer
                        type: array
                      supplementalGroupsPolicy:
                        description: >-
                          Defines how supplemental groups of the first container processes are
                          calculated. Valid values are "Merge" and "Strict". If not specified, "Merge" is used.
                          (Alpha) Using the field requires the SupplementalGroupsPolicy feature gate to be
                          enabled and the container runtime must implement support for this feature. Note that
                          this field cannot be set when spec.os.name is windows.
                        type: string
                      sysctls:
                        description: >-
                          Sysctls hold a list of namespaced sysctls used for the pod. Pods with
                          unsupported sysctls (by the container runtime) might fail to launch. Note that this field
                          cannot be set when spec.os.name is windows.
                        items:
                          description: Sysctl defines a kernel parameter to be set
                          properties:
                            name:
                              description: Name of a property to set
                              type: string
                            value:
                              description: Value of a property to set
                              type: string
                          required:
                          - name
                          - value
                          type: object
                        type: array
                      windowsOptions:
                        description: >-
                          The Windows specific settings applied to all containers. If unspecified, the
                          options within a container's SecurityContext will be used. If set in both
                          SecurityContext and PodSecurityContext, the value specified in SecurityContext takes
                          precedence. Note that this field cannot be set when spec.os.name is linux.
                        properties:
                          gmsaCredentialSpec:
                            description: >-
                              GMSACredentialSpec is where the GMSA admission webhook
                              (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the GMSA credential spec named
                              by the GMSACredentialSpecName field.
                            type: string
                          gmsaCredentialSpecName:
                            description: GMSACredentialSpecName is the name of the GMSA credential spec to use.
                            type: string
                          hostProcess:
                            description: >-
                              HostProcess determines if a container should be run as a 'Host Process'
                              container. All of a Pod's containers must have the same effective HostProcess value (it
                              is not allowed to have a mix of HostProcess containers and non-HostProcess
                              containers). In addition, if HostProcess is true then HostNetwork must also be set to
                              true.
                            type: boolean
                          runAsUserName:
                            description: >-
                              The UserName in Windows to run the entrypoint of the container process.
                              Defaults to the user specified in image metadata if unspecified. May also be set in
                              PodSecurityContext. If set in both SecurityContext and PodSecurityContext, the value
                              specified in SecurityContext takes precedence.
                            type: string
                        type: object
                    type: object
                  priorityClassName:
                    description: The pod's priority class.
                    type: string
                  replicas:
                    description: >-
                      The number of pods. Without it there is one at first, and an autoscaler may
                      change that.
                    format: int32
                    type: integer
                  resources:
                    description: >-
                      The container's resources. Memory defaults to a request of 128Mi and a limit of
                      512Mi.
                    properties:
                      claims:
                        description: |-
                          Claims lists the names of resources, defined in spec.resourceClaims, that are used by this container.

                          This is an alpha field and requires enabling the DynamicResourceAllocation feature gate.

                          This field is immutable. It can only be set for containers.
                        items:
                          description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                          properties:
                            name:
                              description: >-
                                Name must match the name of one entry in pod.spec.resourceClaims of the Pod
                                where this field is used. It makes that resource available inside a container.
                              type: string
                            request:
                              description: >-
                                Request is the name chosen for a request in the referenced claim. If empty,
                                everything from the claim is made available, otherwise only the result of this
                                request.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                      limits:
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                        description: "Limits describes the maximum amount of compute resources allowed. More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/"
                        type: object
                      requests:
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                        description: "Requests describes the minimum amount of compute resources required. If Requests is omitted for a container, it defaults to Limits if that is explicitly specified, otherwise to an implementation-defined value. Requests cannot exceed Limits. More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/"
                        type: object
                    type: object
                  securityContext:
                    description: Replaces the container's default security context.
                    properties:
                      allowPrivilegeEscalation:
                        description: "AllowPrivilegeEscalation controls whether a process can gain more privileges than its parent process. This bool directly controls if the no_new_privs flag will be set on the container process. AllowPrivilegeEscalation is true always when the container is: 1) run as Privileged 2) has CAP_SYS_ADMIN Note that this field cannot be set when spec.os.name is windows."
                        type: boolean
                      appArmorProfile:
                        description: >-
                          appArmorProfile is the AppArmor options to use by this container. If set, this
                          profile overrides the pod's appArmorProfile. Note that this field cannot be set
                          when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile loaded on the node that should be used.
                              The profile must be preconfigured on the node to work. Must match the loaded name
                              of the profile. Must be set if and only if type is "Localhost".
                            type: string
                          type:
                            description: |-
                              type indicates which kind of AppArmor profile will be applied. Valid options are:
                                Localhost - a profile pre-loaded on the node.
                                RuntimeDefault - the container runtime's default profile.
                                Unconfined - no AppArmor enforcement.
                            type: string
                        required:
                        - type
                        type: object
                      capabilities:
                        description: >-
                          The capabilities to add/drop when running containers. Defaults to the default
                          set of capabilities granted by the container runtime. Note that this field cannot
                          be set when spec.os.name is windows.
                        properties:
                          add:
                            description: Added capabilities
                            items:
                              type: string
                            type: array
                          drop:
                            description: Removed capabilities
                            items:
                              type: string
                            type: array
                        type: object
                      privileged:
                        description: >-
                          Run container in privileged mode. Processes in privileged containers are
                          essentially equivalent to root on the host. Defaults to false. Note that this field
                          cannot be set when spec.os.name is windows.
                        type: boolean
                      procMount:
                        description: >-
                          procMount denotes the type of proc mount to use for the containers. The default
                          value is Default which uses the container runtime defaults for readonly paths
                          and masked paths. This requires the ProcMountType feature flag to be enabled. Note
                          that this field cannot be set when spec.os.name is windows.
                        type: string
                      readOnlyRootFilesystem:
                        description: >-
                          Whether this container has a read-only root filesystem. Default is false. Note
                          that this field cannot be set when spec.os.name is windows.
                        type: boolean
                      runAsGroup:
                        description: >-
                          The GID to run the entrypoint of the container process. Uses runtime default if
                          unset. May also be set in PodSecurityContext.  If set in both SecurityContext
                          and PodSecurityContext, the value specified in SecurityContext takes precedence.
                          Note that this field cannot be set when spec.os.name is windows.
                        format: int64
                        type: integer
                      runAsNonRoot:
                        description: >-
                          Indicates that the container must run as a non-root user. If true, the Kubelet
                          will validate the image at runtime to ensure that it does not run as UID 0 (root)
                          and fail to start the container if it does. If unset or false, no such
                          validation will be performed. May also be set in PodSecurityContext.  If set in both
                          SecurityContext and PodSecurityContext, the value specified in SecurityContext takes
                          precedence.
                        type: boolean
                      runAsUser:
                        description: >-
                          The UID to run the entrypoint of the container process. Defaults to user
                          specified in image metadata if unspecified. May also be set in PodSecurityContext.  If
                          set in both SecurityContext and PodSecurityContext, the value specified in
                          SecurityContext takes precedence. Note that this field cannot be set when spec.os.name
                          is windows.
                        format: int64
                        type: integer
                      seLinuxOptions:
                        description: >-
                          The SELinux context to be applied to the container. If unspecified, the
                          container runtime will allocate a random SELinux context for each container.  May also
                          be set in PodSecurityContext.  If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence. Note that this field
                          cannot be set when spec.os.name is windows.
                        properties:
                          level:
                            description: Level is SELinux level label that applies to the container.
                            type: string
                          role:
                            description: Role is a SELinux role label that applies to the container.
                            type: string
                          type:
                            description: Type is a SELinux type label that applies to the container.
                            type: string
                          user:
                            description: User is a SELinux user label that applies to the container.
                            type: string
                        type: object
                      seccompProfile:
                        description: >-
                          The seccomp options to use by this container. If seccomp options are provided
                          at both the pod & container level, the container options override the pod options.
                          Note that this field cannot be set when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile defined in a file on the node should be
                              used. The profile must be preconfigured on the node to work. Must be a descending
                              path, relative to the kubelet's configured seccomp profile location. Must be set
                              if type is "Localhost". Must NOT be set for any other type.
                            type: string
                          type:
                            description: |-
                              type indicates which kind of seccomp profile will be applied. Valid options are:

                              Localhost - a profile defined in a file on the node should be used. RuntimeDefault - the container runtime default profile should be used. Unconfined - no profile should be applied.
                            type: string
                        required:
                        - type
                        type: object
                      windowsOptions:
                        description: >-
                          The Windows specific settings applied to all containers. If unspecified, the
                          options from the PodSecurityContext will be used. If set in both SecurityContext
                          and PodSecurityContext, the value specified in SecurityContext takes precedence.
                          Note that this field cannot be set when spec.os.name is linux.
                        properties:
                          gmsaCredentialSpec:
                            description: >-
                              GMSACredentialSpec is where the GMSA admission webhook
                              (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the GMSA credential spec named
                              by the GMSACredentialSpecName field.
                            type: string
                          gmsaCredentialSpecName:
                            description: GMSACredentialSpecName is the name of the GMSA credential spec to use.
                            type: string
                          hostProcess:
                            description: >-
                              HostProcess determines if a container should be run as a 'Host Process'
                              container. All of a Pod's containers must have the same effective HostProcess value (it
                              is not allowed to have a mix of HostProcess containers and non-HostProcess
                              containers). In addition, if HostProcess is true then HostNetwork must also be set to
                              true.
                            type: boolean
                          runAsUserName:
                            description: >-
                              The UserName in Windows to run the entrypoint of the container process.
                              Defaults to the user specified in image metadata if unspecified. May also be set in
                              PodSecurityContext. If set in both SecurityContext and PodSecurityContext, the value
                              specified in SecurityContext takes precedence.
                            type: string
                        type: object
                    type: object
                  tolerations:
                    description: The pod's tolerations.
                    items:
                      description: >-
                        The pod this Toleration is attached to tolerates any taint that matches the
                        triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: >-
                            Effect indicates the taint effect to match. Empty means match all taint
                            effects. When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: >-
                            Key is the taint key that the toleration applies to. Empty means match all
                            taint keys. If the key is empty, operator must be Exists; this combination means to
                            match all values and all keys.
                          type: string
                        operator:
                          description: >-
                            Operator represents a key's relationship to the value. Valid operators are
                            Exists and Equal. Defaults to Equal. Exists is equivalent to wildcard for value, so
                            that a pod can tolerate all taints of a particular category.
                          type: string
                        tolerationSeconds:
                          description: >-
                            TolerationSeconds represents the period of time the toleration (which must be
                            of effect NoExecute, otherwise this field is ignored) tolerates the taint. By
                            default, it is not set, which means tolerate the taint forever (do not evict). Zero
                            and negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: >-
                            Value is the taint value the toleration matches to. If the operator is Exists,
                            the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    type: array
                  topologySpreadConstraints:
                    description: How the pods spread. A constraint with no labelSelector selects these pods.
                    items:
                      description: >-
                        TopologySpreadConstraint specifies how to spread matching pods among the given
                        topology.
                      properties:
                        labelSelector:
                          description: >-
                            LabelSelector is used to find matching pods. Pods that match this label
                            selector are counted to determine the number of pods in their corresponding topology
                            domain.
                          properties:
                            matchExpressions:
                              description: >-
                                matchExpressions is a list of label selector requirements. The requirements are
                                ANDed.
                              items:
                                description: >-
                                  A label selector requirement is a selector that contains values, a key, and an
                                  operator that relates the key and values.
                                properties:
                                  key:
                                    type: string
                                  operator:
                                    type: string
                                  values:
                                    items:
                                      type: string
                                    type: array
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: >-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the
                                matchLabels map is equivalent to an element of matchExpressions, whose key field is
                                "key", the operator is "In", and the values array contains only "value". The
                                requirements are ANDed.
                              type: object
                          type: object
                        matchLabelKeys:
                          description: |-
                            MatchLabelKeys is a set of pod label keys to select the pods over which spreading will be calculated. The keys are used to lookup values from the incoming pod labels, those key-value labels are ANDed with labelSelector to select the group of existing pods over which spreading will be calculated for the incoming pod. The same key is forbidden to exist in both MatchLabelKeys and LabelSelector. MatchLabelKeys cannot be set when LabelSelector isn't set. Keys that don't exist in the incoming pod labels will be ignored. A null or empty list means only match against labelSelector.

                            This is a beta field and requires the MatchLabelKeysInPodTopologySpread feature gate to be enabled (enabled by default).
                          items:
                            type: string
                          type: array
                        maxSkew:
                          description: "MaxSkew describes the degree to which pods may be unevenly distributed. When `whenUnsatisfiable=DoNotSchedule`, it is the maximum permitted difference between the number of matching pods in the target topology and the global minimum. The global minimum is the minimum number of matching pods in an eligible domain or zero if the number of eligible domains is less than MinDomains. For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same labelSelector spread as 2/2/1: In this case, the global minimum is 1. | zone1 | zone2 | zone3 | |  P P  |  P P  |   P   | - if MaxSkew is 1, incoming pod can only be scheduled to zone3 to become 2/2/2; scheduling it onto zone1(zone2) would make the ActualSkew(3-1) on zone1(zone2) violate MaxSkew(1). - if MaxSkew is 2, incoming pod can be scheduled onto any zone. When `whenUnsatisfiable=ScheduleAnyway`, it is used to give higher precedence to topologies that satisfy it. It's a required field. Default value is 1 and 0 is not allowed."
                          format: int32
                          type: integer
                        minDomains:
                          description: |-
                            MinDomains indicates a minimum number of eligible domains. When the number of eligible domains with matching topology keys is less than minDomains, Pod Topology Spread treats "global minimum" as 0, and then the calculation of Skew is performed. And when the number of eligible domains with matching topology keys equals or greater than minDomains, this value has no effect on scheduling. As a result, when the number of eligible domains is less than minDomains, scheduler won't schedule more than maxSkew Pods to those domains. If value is nil, the constraint behaves as if MinDomains is equal to 1. Valid values are integers greater than 0. When value is not nil, WhenUnsatisfiable must be DoNotSchedule.

                            For example, in a 3-zone cluster, MaxSkew is set to 2, MinDomains is set to 5 and pods with the same labelSelector spread as 2/2/2: | zone1 | zone2 | zone3 | |  P P  |  P P  |  P P  | The number of domains is less than 5(MinDomains), so "global minimum" is treated as 0. In this situation, new pod with the same labelSelector cannot be scheduled, because computed skew will be 3(3 - 0) if new Pod is scheduled to any of the three zones, it will violate MaxSkew.
                          format: int32
                          type: integer
                        nodeAffinityPolicy:
                          description: |-
                            NodeAffinityPolicy indicates how we will treat Pod's nodeAffinity/nodeSelector when calculating pod topology spread skew. Options are: - Honor: only nodes matching nodeAffinity/nodeSelector are included in the calculations. - Ignore: nodeAffinity/nodeSelector are ignored. All nodes are included in the calculations.

                            If this value is nil, the behavior is equivalent to the Honor policy.
                          type: string
                        nodeTaintsPolicy:
                          description: |-
                            NodeTaintsPolicy indicates how we will treat node taints when calculating pod topology spread skew. Options are: - Honor: nodes without taints, along with tainted nodes for which the incoming pod has a toleration, are included. - Ignore: node taints are ignored. All nodes are included.

                            If this value is nil, the behavior is equivalent to the Ignore policy.
                          type: string
                        topologyKey:
                          description: >-
                            TopologyKey is the key of node labels. Nodes that have a label with this key
                            and identical values are considered to be in the same topology. We consider each
                            <key, value> as a "bucket", and try to put balanced number of pods into each
                            bucket. We define a domain as a particular instance of a topology. Also, we define an
                            eligible domain as a domain whose nodes meet the requirements of
                            nodeAffinityPolicy and nodeTaintsPolicy. e.g. If TopologyKey is "kubernetes.io/hostname", each
                            Node is a domain of that topology. And, if TopologyKey is
                            "topology.kubernetes.io/zone", each zone is a domain of that topology. It's a required field.
                          type: string
                        whenUnsatisfiable:
                          description: |-
                            WhenUnsatisfiable indicates how to deal with a pod if it doesn't satisfy the spread constraint. - DoNotSchedule (default) tells the scheduler not to schedule it. - ScheduleAnyway tells the scheduler to schedule the pod in any location,
                              but giving higher precedence to topologies that would help reduce the
                              skew.
                            A constraint is considered "Unsatisfiable" for an incoming pod if and only if every possible node assignment for that pod would violate "MaxSkew" on some topology. For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same labelSelector spread as 3/1/1: | zone1 | zone2 | zone3 | | P P P |   P   |   P   | If WhenUnsatisfiable is set to DoNotSchedule, incoming pod can only be scheduled to zone2(zone3) to become 3/2/1(3/1/2) as ActualSkew(2-1) on zone2(zone3) satisfies MaxSkew(1). In other words, the cluster can still be imbalanced, but scheduler won't make it *more* imbalanced. It's a required field.
                          type: string
                      required:
                      - maxSkew
                      - topologyKey
                      - whenUnsatisfiable
                      type: object
                    type: array
                type: object
              fallbackRoute:
                description: "With peerToPeer: a route with the same key, to use through the server while there is no direct path."
                type: string
              keySecretRef:
                description: The Secret with the route's key. Here the key is "secretKey" when empty.
                properties:
                  key:
                    description: The key in the Secret; "token" when empty.
                    type: string
                  name:
                    description: The Secret's name.
                    type: string
                required:
                - name
                type: object
              peerToPeer:
                description: For a route that is published so.
                type: boolean
              port:
                description: The port of the Service.
                format: int32
                maximum: 65535.0
                minimum: 1.0
                type: integer
              protocol:
                description: The route's protocol.
                enum:
                - tcp
                - udp
                type: string
              route:
                description: The private route's name, as its own tunnel's status shows it.
                type: string
              server:
                description: Which of that tunnel's servers; by default the first.
                type: string
              tunnelRef:
                description: The FrpTunnel whose login it uses.
                properties:
                  name:
                    description: Its name, in this namespace.
                    type: string
                required:
                - name
                type: object
              user:
                description: The frp user of that route; by default this login's.
                type: string
            required:
            - keySecretRef
            - port
            - route
            - tunnelRef
            type: object
          status:
            default:
              observedGeneration: -1
            description: What the operator last saw and did.
            properties:
              address:
                description: Where clients connect.
                type: string
              conditions:
                description: What works and what does not, with the fix.
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
            type: object
        required:
        - spec
        title: FrpVisitor
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cloudflaretunnels.towonel.io
spec:
  group: towonel.io
  names:
    categories:
    - tunnels
    kind: CloudflareTunnel
    plural: cloudflaretunnels
    singular: cloudflaretunnel
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Serving")].status
      name: Serving
      type: string
    - jsonPath: .status.summary
      name: Routes
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.cnameTarget
      name: Target
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          A CloudflareTunnel publishes hostnames through Cloudflare, with their DNS
          records and Access applications.
        properties:
          spec:
            description: What the tunnel should be.
            properties:
              accountId:
                description: "The Cloudflare account's id: 32 hexadecimal digits."
                type: string
              apiTokenSecretRef:
                description: The Secret with an API token for that account.
                properties:
                  key:
                    description: The key in the Secret; "token" when empty.
                    type: string
                  name:
                    description: The Secret's name.
                    type: string
                required:
                - name
                type: object
              connector:
                description: The cloudflared pods.
                properties:
                  affinity:
                    description: The pod's affinity.
                    properties:
                      nodeAffinity:
                        description: Describes node affinity scheduling rules for the pod.
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the affinity
                              expressions specified by this field, but it may choose a node that violates one or
                              more of the expressions. The node that is most preferred is the one with the
                              greatest sum of weights, i.e. for each node that meets all of the scheduling
                              requirements (resource request, requiredDuringScheduling affinity expressions, etc.),
                              compute a sum by iterating through the elements of this field and adding "weight"
                              to the sum if the node matches the corresponding matchExpressions; the node(s)
                              with the highest sum are the most preferred.
                            items:
                              description: >-
                                An empty preferred scheduling term matches all objects with implicit weight 0
                                (i.e. it's a no-op). A null preferred scheduling term matches no objects (i.e. is
                                also a no-op).
                              properties:
                                preference:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchFields:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                  type: object
                                weight:
                                  format: int32
                                  type: integer
                              required:
                              - preference
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the affinity requirements specified by this field are not met at scheduling
                              time, the pod will not be scheduled onto the node. If the affinity requirements
                              specified by this field cease to be met at some point during pod execution (e.g.
                              due to an update), the system may or may not try to eventually evict the pod from
                              its node.
                            properties:
                              nodeSelectorTerms:
                                items:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchFields:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                  type: object
                                type: array
                            required:
                            - nodeSelectorTerms
                            type: object
                        type: object
                      podAffinity:
                        description: >-
                          Describes pod affinity scheduling rules (e.g. co-locate this pod in the same
                          node, zone, etc. as some other pod(s)).
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the affinity
                              expressions specified by this field, but it may choose a node that violates one or
                              more of the expressions. The node that is most preferred is the one with the
                              greatest sum of weights, i.e. for each node that meets all of the scheduling
                              requirements (resource request, requiredDuringScheduling affinity expressions, etc.),
                              compute a sum by iterating through the elements of this field and adding "weight"
                              to the sum if the node has pods which matches the corresponding podAffinityTerm;
                              the node(s) with the highest sum are the most preferred.
                            items:
                              description: >-
                                The weights of all of the matched WeightedPodAffinityTerm fields are added
                                per-node to find the most preferred node(s)
                              properties:
                                podAffinityTerm:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the affinity requirements specified by this field are not met at scheduling
                              time, the pod will not be scheduled onto the node. If the affinity requirements
                              specified by this field cease to be met at some point during pod execution (e.g.
                              due to a pod label update), the system may or may not try to eventually evict the
                              pod from its node. When there are multiple elements, the lists of nodes
                              corresponding to each podAffinityTerm are intersected, i.e. all terms must be satisfied.
                            items:
                              description: >-
                                Defines a set of pods (namely those matching the labelSelector relative to the
                                given namespace(s)) that this pod should be co-located (affinity) or not
                                co-located (anti-affinity) with, where co-located is defined as running on a node whose
                                value of the label with key <topologyKey> matches that of any node on which a pod
                                of the set of pods is running
                              properties:
                                labelSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                matchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                mismatchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                namespaceSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                topologyKey:
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                        type: object
                      podAntiAffinity:
                        description: >-
                          Describes pod anti-affinity scheduling rules (e.g. avoid putting this pod in
                          the same node, zone, etc. as some other pod(s)).
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the
                              anti-affinity expressions specified by this field, but it may choose a node that violates
                              one or more of the expressions. The node that is most preferred is the one with
                              the greatest sum of weights, i.e. for each node that meets all of the scheduling
                              requirements (resource request, requiredDuringScheduling anti-affinity expressions,
                              etc.), compute a sum by iterating through the elements of this field and adding
                              "weight" to the sum if the node has pods which matches the corresponding
                              podAffinityTerm; the node(s) with the highest sum are the most preferred.
                            items:
                              description: >-
                                The weights of all of the matched WeightedPodAffinityTerm fields are added
                                per-node to find the most preferred node(s)
                              properties:
                                podAffinityTerm:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the anti-affinity requirements specified by this field are not met at
                              scheduling time, the pod will not be scheduled onto the node. If the anti-affinity
                              requirements specified by this field cease to be met at some point during pod
                              execution (e.g. due to a pod label update), the system may or may not try to eventually
                              evict the pod from its node. When there are multiple elements, the lists of nodes
                              corresponding to each podAffinityTerm are intersected, i.e. all terms must be
                              satisfied.
                            items:
                              description: >-
                                Defines a set of pods (namely those matching the labelSelector relative to the
                                given namespace(s)) that this pod should be co-located (affinity) or not
                                co-located (anti-affinity) with, where co-located is defined as running on a node whose
                                value of the label with key <topologyKey> matches that of any node on which a pod
                                of the set of pods is running
                              properties:
                                labelSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                matchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                mismatchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                namespaceSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                topologyKey:
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                        type: object
                    type: object
                  disruptionBudget:
                    description: Makes a PodDisruptionBudget for the pods.
                    properties:
                      maxUnavailable:
                        x-kubernetes-int-or-string: true
                      minAvailable:
                        x-kubernetes-int-or-string: true
                    type: object
                  hostNetwork:
                    description: >-
                      Runs the pods in their node's network, one to a node. An old pod then stops
                      before its successor starts.
                    type: boolean
                  image:
                    description: >-
                      The image; by default the version that this operator pins. For frp it needs a
                      shell, and frpc or frps on its path.
                    type: string
                  imagePullSecrets:
                    description: The pod's image pull secrets.
                    items:
                      description: >-
                        LocalObjectReference contains enough information to let you locate the
                        referenced object inside the same namespace.
                      properties:
                        name:
                          description: "Name of the referent. This field is effectively required, but due to backwards compatibility is allowed to be empty. Instances of this type with an empty value here are almost certainly wrong. More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names"
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  logLevel:
                    description: >-
                      How much it logs. At info frpc logs every probe, and at debug cloudflared logs
                      the headers of every request.
                    enum:
                    - warn
                    - error
                    - info
                    - debug
                    type: string
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: The pod's node selector.
                    type: object
                  podAnnotations:
                    additionalProperties:
                      type: string
                    description: Annotations for the pods.
                    type: object
                  podLabels:
                    additionalProperties:
                      type: string
                    description: More labels for the pods.
                    type: object
                  podSecurityContext:
                    description: >-
                      Replaces the pod's default security context, which meets the restricted Pod
                      Security level.
                    properties:
                      appArmorProfile:
                        description: >-
                          appArmorProfile is the AppArmor options to use by the containers in this pod.
                          Note that this field cannot be set when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile loaded on the node that should be used.
                              The profile must be preconfigured on the node to work. Must match the loaded name
                              of the profile. Must be set if and only if type is "Localhost".
                            type: string
                          type:
                            description: |-
                              type indicates which kind of AppArmor profile will be applied. Valid options are:
                                Localhost - a profile pre-loaded on the node.
                                RuntimeDefault - the container runtime's default profile.
                                Unconfined - no AppArmor enforcement.
                            type: string
                        required:
                        - type
                        type: object
                      fsGroup:
                        description: |-
                          A special supplemental group that applies to all containers in a pod. Some volume types allow the Kubelet to change the ownership of that volume to be owned by the pod:

                          1. The owning GID will be the FSGroup 2. The setgid bit is set (new files created in the volume will be owned by FSGroup) 3. The permission bits are OR'd with rw-rw----

                          If unset, the Kubelet will not modify the ownership and permissions of any volume. Note that this field cannot be set when spec.os.name is windows.
                        format: int64
                        type: integer
                      fsGroupChangePolicy:
                        description: "fsGroupChangePolicy defines behavior of changing ownership and permission of the volume before being exposed inside Pod. This field will only apply to volume types which support fsGroup based ownership(and permissions). It will have no effect on ephemeral volume types such as: secret, configmaps and emptydir. Valid values are \"OnRootMismatch\" and \"Always\". If not specified, \"Always\" is used. Note that this field cannot be set when spec.os.name is windows."
                        type: string
                      runAsGroup:
                        description: >-
                          The GID to run the entrypoint of the container process. Uses runtime default if
                          unset. May also be set in SecurityContext.  If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence for
                          that container. Note that this field cannot be set when spec.os.name is windows.
                        format: int64
                        type: integer
                      runAsNonRoot:
                        description: >-
                          Indicates that the container must run as a non-root user. If true, the Kubelet
                          will validate the image at runtime to ensure that it does not run as UID 0 (root)
                          and fail to start the container if it does. If unset or false, no such
                          validation will be performed. May also be set in SecurityContext.  If set in both
                          SecurityContext and PodSecurityContext, the value specified in SecurityContext takes
                          precedence.
                        type: boolean
                      runAsUser:
                        description: >-
                          The UID to run the entrypoint of the container process. Defaults to user
                          specified in image metadata if unspecified. May also be set in SecurityContext.  If set
                          in both SecurityContext and PodSecurityContext, the value specified in
                          SecurityContext takes precedence for that container. Note that this field cannot be set
                          when spec.os.name is windows.
                        format: int64
                        type: integer
                      seLinuxChangePolicy:
                        description: |-
                          seLinuxChangePolicy defines how the container's SELinux label is applied to all volumes used by the Pod. It has no effect on nodes that do not support SELinux or to volumes does not support SELinux. Valid values are "MountOption" and "Recursive".

                          "Recursive" means relabeling of all files on all Pod volumes by the container runtime. This may be slow for large volumes, but allows mixing privileged and unprivileged Pods sharing the same volume on the same node.

                          "MountOption" mounts all eligible Pod volumes with `-o context` mount option. This requires all Pods that share the same volume to use the same SELinux label. It is not possible to share the same volume among privileged and unprivileged Pods. Eligible volumes are in-tree FibreChannel and iSCSI volumes, and all CSI volumes whose CSI driver announces SELinux support by setting spec.seLinuxMount: true in their CSIDriver instance. Other volumes are always re-labelled recursively. "MountOption" value is allowed only when SELinuxMount feature gate is enabled.

                          If not specified and SELinuxMount feature gate is enabled, "MountOption" is used. If not specified and SELinuxMount feature gate is disabled, "MountOption" is used for ReadWriteOncePod volumes and "Recursive" for all other volumes.

                          This field affects only Pods that have SELinux label set, either in PodSecurityContext or in SecurityContext of all containers.

                          All Pods that use the same volume should use the same seLinuxChangePolicy, otherwise some pods can get stuck in ContainerCreating state. Note that this field cannot be set when spec.os.name is windows.
                        type: string
                      seLinuxOptions:
                        description: >-
                          The SELinux context to be applied to all containers. If unspecified, the
                          container runtime will allocate a random SELinux context for each container.  May also
                          be set in SecurityContext.  If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence for that container.
                          Note that this field cannot be set when spec.os.name is windows.
                        properties:
                          level:
                            description: Level is SELinux level label that applies to the container.
                            type: string
                          role:
                            description: Role is a SELinux role label that applies to the container.
                            type: string
                          type:
                            description: Type is a SELinux type label that applies to the container.
                            type: string
                          user:
                            description: User is a SELinux user label that applies to the container.
                            type: string
                        type: object
                      seccompProfile:
                        description: >-
                          The seccomp options to use by the containers in this pod. Note that this field
                          cannot be set when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile defined in a file on the node should be
                              used. The profile must be preconfigured on the node to work. Must be a descending
                              path, relative to the kubelet's configured seccomp profile location. Must be set
                              if type is "Localhost". Must NOT be set for any other type.
                            type: string
                          type:
                            description: |-
                              type indicates which kind of seccomp profile will be applied. Valid options are:

                              Localhost - a profile defined in a file on the node should be used. RuntimeDefault - the container runtime default profile should be used. Unconfined - no profile should be applied.
                            type: string
                        required:
                        - type
                        type: object
                      supplementalGroups:
                        description: >-
                          A list of groups applied to the first process run in each container, in
                          addition to the container's primary GID and fsGroup (if specified).  If the
                          SupplementalGroupsPolicy feature is enabled, the supplementalGroupsPolicy field determines
                          whether these are in addition to or instead of any group memberships defined in the
                          container image. If unspecified, no additional groups are added, though group
                          memberships defined in the container image may still be used, depending on the
                          supplementalGroupsPolicy field. Note that this field cannot be set when spec.os.name
                          is windows.
                        items:
                          format: int64
                          type: integer
                        type: array
                      supplementalGroupsPolicy:
                        description: >-
                          Defines how supplemental groups of the first container processes are
                          calculated. Valid values are "Merge" and "Strict". If not specified, "Merge" is used.
                          (Alpha) Using the field requires the SupplementalGroupsPolicy feature gate to be
                          enabled and the container runtime must implement support for this feature. Note that
                          this field cannot be set when spec.os.name is windows.
                        type: string
                      sysctls:
                        description: >-
                          Sysctls hold a list of namespaced sysctls used for the pod. Pods with
                          unsupported sysctls (by the container runtime) might fail to launch. Note that this field
                          cannot be set when spec.os.name is windows.
                        items:
                          description: Sysctl defines a kernel parameter to be set
                          properties:
                            name:
                              description: Name of a property to set
                              type: string
                            value:
                              description: Value of a property to set
                              type: string
                          required:
                          - name
                          - value
                          type: object
                        type: array
                      windowsOptions:
                        description: >-
                          The Windows specific settings applied to all containers. If unspecified, the
                          options within a container's SecurityContext will be used. If set in both
                          SecurityContext and PodSecurityContext, the value specified in SecurityContext takes
                          precedence. Note that this field cannot be set when spec.os.name is linux.
                        properties:
                          gmsaCredentialSpec:
                            description: >-
                              GMSACredentialSpec is where the GMSA admission webhook
                              (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the GMSA credential spec named
                              by the GMSACredentialSpecName field.
                            type: string
                          gmsaCredentialSpecName:
                            description: GMSACredentialSpecName is the name of the GMSA credential spec to use.
                            type: string
                          hostProcess:
                            description: >-
                              HostProcess determines if a container should be run as a 'Host Process'
                              container. All of a Pod's containers must have the same effective HostProcess value (it
                              is not allowed to have a mix of HostProcess containers and non-HostProcess
                              containers). In addition, if HostProcess is true then HostNetwork must also be set to
                              true.
                            type: boolean
                          runAsUserName:
                            description: >-
                              The UserName in Windows to run the entrypoint of the container process.
                              Defaults to the user specified in image metadata if unspecified. May also be set in
                              PodSecurityContext. If set in both SecurityContext and PodSecurityContext, the value
                              specified in SecurityContext takes precedence.
                            type: string
                        type: object
                    type: object
                  priorityClassName:
                    description: The pod's priority class.
                    type: string
                  replicas:
                    description: >-
                      The number of pods. Without it there is one at first, and an autoscaler may
                      change that.
                    format: int32
                    type: integer
                  resources:
                    description: >-
                      The container's resources. Memory defaults to a request of 128Mi and a limit of
                      512Mi.
                    properties:
                      claims:
                        description: |-
                          Claims lists the names of resources, defined in spec.resourceClaims, that are used by this container.

                          This is an alpha field and requires enabling the DynamicResourceAllocation feature gate.

                          This field is immutable. It can only be set for containers.
                        items:
                          description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                          properties:
                            name:
                              description: >-
                                Name must match the name of one entry in pod.spec.resourceClaims of the Pod
                                where this field is used. It makes that resource available inside a container.
                              type: string
                            request:
                              description: >-
                                Request is the name chosen for a request in the referenced claim. If empty,
                                everything from the claim is made available, otherwise only the result of this
                                request.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                      limits:
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                        description: "Limits describes the maximum amount of compute resources allowed. More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/"
                        type: object
                      requests:
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                        description: "Requests describes the minimum amount of compute resources required. If Requests is omitted for a container, it defaults to Limits if that is explicitly specified, otherwise to an implementation-defined value. Requests cannot exceed Limits. More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/"
                        type: object
                    type: object
                  securityContext:
                    description: Replaces the container's default security context.
                    properties:
                      allowPrivilegeEscalation:
                        description: "AllowPrivilegeEscalation controls whether a process can gain more privileges than its parent process. This bool directly controls if the no_new_privs flag will be set on the container process. AllowPrivilegeEscalation is true always when the container is: 1) run as Privileged 2) has CAP_SYS_ADMIN Note that this field cannot be set when spec.os.name is windows."
                        type: boolean
                      appArmorProfile:
                        description: >-
                          appArmorProfile is the AppArmor options to use by this container. If set, this
                          profile overrides the pod's appArmorProfile. Note that this field cannot be set
                          when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile loaded on the node that should be used.
                              The profile must be preconfigured on the node to work. Must match the loaded name
                              of the profile. Must be set if and only if type is "Localhost".
                            type: string
                          type:
                            description: |-
                              type indicates which kind of AppArmor profile will be applied. Valid options are:
                                Localhost - a profile pre-loaded on the node.
                                RuntimeDefault - the container runtime's default profile.
                                Unconfined - no AppArmor enforcement.
                            type: string
                        required:
                        - type
                        type: object
                      capabilities:
                        description: >-
                          The capabilities to add/drop when running containers. Defaults to the default
                          set of capabilities granted by the container runtime. Note that this field cannot
                          be set when spec.os.name is windows.
                        properties:
                          add:
                            description: Added capabilities
                            items:
                              type: string
                            type: array
                          drop:
                            description: Removed capabilities
                            items:
                              type: string
                            type: array
                        type: object
                      privileged:
                        description: >-
                          Run container in privileged mode. Processes in privileged containers are
                          essentially equivalent to root on the host. Defaults to false. Note that this field
                          cannot be set when spec.os.name is windows.
                        type: boolean
                      procMount:
                        description: >-
                          procMount denotes the type of proc mount to use for the containers. The default
                          value is Default which uses the container runtime defaults for readonly paths
                          and masked paths. This requires the ProcMountType feature flag to be enabled. Note
                          that this field cannot be set when spec.os.name is windows.
                        type: string
                      readOnlyRootFilesystem:
                        description: >-
                          Whether this container has a read-only root filesystem. Default is false. Note
                          that this field cannot be set when spec.os.name is windows.
                        type: boolean
                      runAsGroup:
                        description: >-
                          The GID to run the entrypoint of the container process. Uses runtime default if
                          unset. May also be set in PodSecurityContext.  If set in both SecurityContext
                          and PodSecurityContext, the value specified in SecurityContext takes precedence.
                          Note that this field cannot be set when spec.os.name is windows.
                        format: int64
                        type: integer
                      runAsNonRoot:
                        description: >-
                          Indicates that the container must run as a non-root user. If true, the Kubelet
                          will validate the image at runtime to ensure that it does not run as UID 0 (root)
                          and fail to start the container if it does. If unset or false, no such
                          validation will be performed. May also be set in PodSecurityContext.  If set in both
                          SecurityContext and PodSecurityContext, the value specified in SecurityContext takes
                          precedence.
                        type: boolean
                      runAsUser:
                        description: >-
                          The UID to run the entrypoint of the container process. Defaults to user
                          specified in image metadata if unspecified. May also be set in PodSecurityContext.  If
                          set in both SecurityContext and PodSecurityContext, the value specified in
                          SecurityContext takes precedence. Note that this field cannot be set when spec.os.name
                          is windows.
                        format: int64
                        type: integer
                      seLinuxOptions:
                        description: >-
                          The SELinux context to be applied to the container. If unspecified, the
                          container runtime will allocate a random SELinux context for each container.  May also
                          be set in PodSecurityContext.  If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence. Note that this field
                          cannot be set when spec.os.name is windows.
                        properties:
                          level:
                            description: Level is SELinux level label that applies to the container.
                            type: string
                          role:
                            description: Role is a SELinux role label that applies to the container.
                            type: string
                          type:
                            description: Type is a SELinux type label that applies to the container.
                            type: string
                          user:
                            description: User is a SELinux user label that applies to the container.
                            type: string
                        type: object
                      seccompProfile:
                        description: >-
                          The seccomp options to use by this container. If seccomp options are provided
                          at both the pod & container level, the container options override the pod options.
                          Note that this field cannot be set when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile defined in a file on the node should be
                              used. The profile must be preconfigured on the node to work. Must be a descending
                              path, relative to the kubelet's configured seccomp profile location. Must be set
                              if type is "Localhost". Must NOT be set for any other type.
                            type: string
                          type:
                            description: |-
                              type indicates which kind of seccomp profile will be applied. Valid options are:

                              Localhost - a profile defined in a file on the node should be used. RuntimeDefault - the container runtime default profile should be used. Unconfined - no profile should be applied.
                            type: string
                        required:
                        - type
                        type: object
                      windowsOptions:
                        description: >-
                          The Windows specific settings applied to all containers. If unspecified, the
                          options from the PodSecurityContext will be used. If set in both SecurityContext
                          and PodSecurityContext, the value specified in SecurityContext takes precedence.
                          Note that this field cannot be set when spec.os.name is linux.
                        properties:
                          gmsaCredentialSpec:
                            description: >-
                              GMSACredentialSpec is where the GMSA admission webhook
                              (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the GMSA credential spec named
                              by the GMSACredentialSpecName field.
                            type: string
                          gmsaCredentialSpecName:
                            description: GMSACredentialSpecName is the name of the GMSA credential spec to use.
                            type: string
                          hostProcess:
                            description: >-
                              HostProcess determines if a container should be run as a 'Host Process'
                              container. All of a Pod's containers must have the same effective HostProcess value (it
                              is not allowed to have a mix of HostProcess containers and non-HostProcess
                              containers). In addition, if HostProcess is true then HostNetwork must also be set to
                              true.
                            type: boolean
                          runAsUserName:
                            description: >-
                              The UserName in Windows to run the entrypoint of the container process.
                              Defaults to the user specified in image metadata if unspecified. May also be set in
                              PodSecurityContext. If set in both SecurityContext and PodSecurityContext, the value
                              specified in SecurityContext takes precedence.
                            type: string
                        type: object
                    type: object
                  tolerations:
                    description: The pod's tolerations.
                    items:
                      description: >-
                        The pod this Toleration is attached to tolerates any taint that matches the
                        triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: >-
                            Effect indicates the taint effect to match. Empty means match all taint
                            effects. When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: >-
                            Key is the taint key that the toleration applies to. Empty means match all
                            taint keys. If the key is empty, operator must be Exists; this combination means to
                            match all values and all keys.
                          type: string
                        operator:
                          description: >-
                            Operator represents a key's relationship to the value. Valid operators are
                            Exists and Equal. Defaults to Equal. Exists is equivalent to wildcard for value, so
                            that a pod can tolerate all taints of a particular category.
                          type: string
                        tolerationSeconds:
                          description: >-
                            TolerationSeconds represents the period of time the toleration (which must be
                            of effect NoExecute, otherwise this field is ignored) tolerates the taint. By
                            default, it is not set, which means tolerate the taint forever (do not evict). Zero
                            and negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: >-
                            Value is the taint value the toleration matches to. If the operator is Exists,
                            the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    type: array
                  topologySpreadConstraints:
                    description: How the pods spread. A constraint with no labelSelector selects these pods.
                    items:
                      description: >-
                        TopologySpreadConstraint specifies how to spread matching pods among the given
                        topology.
                      properties:
                        labelSelector:
                          description: >-
                            LabelSelector is used to find matching pods. Pods that match this label
                            selector are counted to determine the number of pods in their corresponding topology
                            domain.
                          properties:
                            matchExpressions:
                              description: >-
                                matchExpressions is a list of label selector requirements. The requirements are
                                ANDed.
                              items:
                                description: >-
                                  A label selector requirement is a selector that contains values, a key, and an
                                  operator that relates the key and values.
                                properties:
                                  key:
                                    type: string
                                  operator:
                                    type: string
                                  values:
                                    items:
                                      type: string
                                    type: array
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: >-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the
                                matchLabels map is equivalent to an element of matchExpressions, whose key field is
                                "key", the operator is "In", and the values array contains only "value". The
                                requirements are ANDed.
                              type: object
                          type: object
                        matchLabelKeys:
                          description: |-
                            MatchLabelKeys is a set of pod label keys to select the pods over which spreading will be calculated. The keys are used to lookup values from the incoming pod labels, those key-value labels are ANDed with labelSelector to select the group of existing pods over which spreading will be calculated for the incoming pod. The same key is forbidden to exist in both MatchLabelKeys and LabelSelector. MatchLabelKeys cannot be set when LabelSelector isn't set. Keys that don't exist in the incoming pod labels will be ignored. A null or empty list means only match against labelSelector.

                            This is a beta field and requires the MatchLabelKeysInPodTopologySpread feature gate to be enabled (enabled by default).
                          items:
                            type: string
                          type: array
                        maxSkew:
                          description: "MaxSkew describes the degree to which pods may be unevenly distributed. When `whenUnsatisfiable=DoNotSchedule`, it is the maximum permitted difference between the number of matching pods in the target topology and the global minimum. The global minimum is the minimum number of matching pods in an eligible domain or zero if the number of eligible domains is less than MinDomains. For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same labelSelector spread as 2/2/1: In this case, the global minimum is 1. | zone1 | zone2 | zone3 | |  P P  |  P P  |   P   | - if MaxSkew is 1, incoming pod can only be scheduled to zone3 to become 2/2/2; scheduling it onto zone1(zone2) would make the ActualSkew(3-1) on zone1(zone2) violate MaxSkew(1). - if MaxSkew is 2, incoming pod can be scheduled onto any zone. When `whenUnsatisfiable=ScheduleAnyway`, it is used to give higher precedence to topologies that satisfy it. It's a required field. Default value is 1 and 0 is not allowed."
                          format: int32
                          type: integer
                        minDomains:
                          description: |-
                            MinDomains indicates a minimum number of eligible domains. When the number of eligible domains with matching topology keys is less than minDomains, Pod Topology Spread treats "global minimum" as 0, and then the calculation of Skew is performed. And when the number of eligible domains with matching topology keys equals or greater than minDomains, this value has no effect on scheduling. As a result, when the number of eligible domains is less than minDomains, scheduler won't schedule more than maxSkew Pods to those domains. If value is nil, the constraint behaves as if MinDomains is equal to 1. Valid values are integers greater than 0. When value is not nil, WhenUnsatisfiable must be DoNotSchedule.

                            For example, in a 3-zone cluster, MaxSkew is set to 2, MinDomains is set to 5 and pods with the same labelSelector spread as 2/2/2: | zone1 | zone2 | zone3 | |  P P  |  P P  |  P P  | The number of domains is less than 5(MinDomains), so "global minimum" is treated as 0. In this situation, new pod with the same labelSelector cannot be scheduled, because computed skew will be 3(3 - 0) if new Pod is scheduled to any of the three zones, it will violate MaxSkew.
                          format: int32
                          type: integer
                        nodeAffinityPolicy:
                          description: |-
                            NodeAffinityPolicy indicates how we will treat Pod's nodeAffinity/nodeSelector when calculating pod topology spread skew. Options are: - Honor: only nodes matching nodeAffinity/nodeSelector are included in the calculations. - Ignore: nodeAffinity/nodeSelector are ignored. All nodes are included in the calculations.

                            If this value is nil, the behavior is equivalent to the Honor policy.
                          type: string
                        nodeTaintsPolicy:
                          description: |-
                            NodeTaintsPolicy indicates how we will treat node taints when calculating pod topology spread skew. Options are: - Honor: nodes without taints, along with tainted nodes for which the incoming pod has a toleration, are included. - Ignore: node taints are ignored. All nodes are included.

                            If this value is nil, the behavior is equivalent to the Ignore policy.
                          type: string
                        topologyKey:
                          description: >-
                            TopologyKey is the key of node labels. Nodes that have a label with this key
                            and identical values are considered to be in the same topology. We consider each
                            <key, value> as a "bucket", and try to put balanced number of pods into each
                            bucket. We define a domain as a particular instance of a topology. Also, we define an
                            eligible domain as a domain whose nodes meet the requirements of
                            nodeAffinityPolicy and nodeTaintsPolicy. e.g. If TopologyKey is "kubernetes.io/hostname", each
                            Node is a domain of that topology. And, if TopologyKey is
                            "topology.kubernetes.io/zone", each zone is a domain of that topology. It's a required field.
                          type: string
                        whenUnsatisfiable:
                          description: |-
                            WhenUnsatisfiable indicates how to deal with a pod if it doesn't satisfy the spread constraint. - DoNotSchedule (default) tells the scheduler not to schedule it. - ScheduleAnyway tells the scheduler to schedule the pod in any location,
                              but giving higher precedence to topologies that would help reduce the
                              skew.
                            A constraint is considered "Unsatisfiable" for an incoming pod if and only if every possible node assignment for that pod would violate "MaxSkew" on some topology. For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same labelSelector spread as 3/1/1: | zone1 | zone2 | zone3 | | P P P |   P   |   P   | If WhenUnsatisfiable is set to DoNotSchedule, incoming pod can only be scheduled to zone2(zone3) to become 3/2/1(3/1/2) as ActualSkew(2-1) on zone2(zone3) satisfies MaxSkew(1). In other words, the cluster can still be imbalanced, but scheduler won't make it *more* imbalanced. It's a required field.
                          type: string
                      required:
                      - maxSkew
                      - topologyKey
                      - whenUnsatisfiable
                      type: object
                    type: array
                type: object
              default:
                description: >-
                  Takes the new sources of this kind that name no tunnel, when several tunnels
                  would admit them.
                type: boolean
              deletionPolicy:
                description: >-
                  Whether deleting it also deletes its DNS records, its Access applications and
                  the tunnel at Cloudflare. Its pods always stop.
                enum:
                - Delete
                - Retain
                type: string
              dns:
                description: Who writes the hostnames' DNS records.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations for the DNSEndpoint.
                    type: object
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels for the DNSEndpoint.
                    type: object
                  mode:
                    description: >-
                      API (the default) writes records through Cloudflare's API, DNSEndpoint hands
                      them to external-dns, and Disabled leaves them to you.
                    enum:
                    - API
                    - DNSEndpoint
                    - Disabled
                    type: string
                  namespace:
                    description: The namespace of the DNSEndpoint; the tunnel's by default.
                    type: string
                  providerSpecific:
                    description: >-
                      Provider settings for every record of the DNSEndpoint; by default the one that
                      makes it proxied.
                    items:
                      properties:
                        name:
                          description: The setting's name, as external-dns spells it.
                          maxLength: 253
                          minLength: 1
                          type: string
                        value:
                          description: Its value.
                          maxLength: 4096
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 100
                    type: array
                type: object
              fallbackStatus:
                description: The HTTP status for a request that no route takes; by default 404.
                format: int32
                maximum: 599.0
                minimum: 200.0
                type: integer
              originCaSecretRef:
                description: >-
                  A Secret with a CA that https origins are checked against, beside the public
                  ones. Its key is ca.crt by default.
                properties:
                  key:
                    description: The key in the Secret; "token" when empty.
                    type: string
                  name:
                    description: The Secret's name.
                    type: string
                required:
                - name
                type: object
              policy:
                description: >-
                  What other namespaces may do with this tunnel; its own namespace may do
                  everything. When absent, the operator's --default-policy decides. An empty list allows
                  no other namespace.
                items:
                  properties:
                    allowAgents:
                      description: >-
                        Whether they may run agents. An agent is given the token, and so controls the
                        whole tunnel.
                      type: boolean
                    allowOrigin:
                      description: Whether they may send traffic to any address, not only to their own pods.
                      type: boolean
                    hostnames:
                      description: "Hostnames they may claim: an exact name, \"*.zone\" for every name under a zone, or \"*\"."
                      items:
                        type: string
                      type: array
                    namespaces:
                      description: The namespaces that the rule is for, or "*" for all.
                      items:
                        type: string
                      type: array
                    ports:
                      description: "Public ports they may claim: a number, a range such as \"30000-30100\", \"auto\" for one that is picked for them, or \"*\"."
                      items:
                        x-kubernetes-int-or-string: true
                      type: array
                  required:
                  - namespaces
                  type: object
                type: array
              protocol:
                description: "How cloudflared connects to Cloudflare: auto (the default), quic or http2."
                enum:
                - auto
                - quic
                - http2
                type: string
              routes:
                description: Routes that no annotated object stands behind.
                items:
                  properties:
                    access:
                      description: >-
                        Access policies that a visitor must pass, by name or id, with commas between
                        them.
                      minLength: 1
                      nullable: true
                      type: string
                    dnsRecord:
                      description: false keeps the hostname out of DNS.
                      type: boolean
                    hostHeader:
                      description: The Host header that the origin is sent.
                      type: string
                    hostname:
                      description: >-
                        A public hostname. "*.example.com" covers any depth. "*" is the fallback, for
                        every other name whose DNS leads to the tunnel.
                      type: string
                    origin:
                      description: host:port to send the traffic to.
                      type: string
                    originOptions:
                      description: Timeouts and the like, under cloudflared's own names.
                      properties:
                        connectTimeout:
                          description: Seconds to wait for a connection; by default 30.
                          format: int32
                          maximum: 65535.0
                          minimum: 1.0
                          type: integer
                        disableChunkedEncoding:
                          description: Send request bodies with their length, as some WSGI servers need.
                          type: boolean
                        http2Origin:
                          description: Speak HTTP/2 to an https origin.
                          type: boolean
                        keepAliveConnections:
                          description: How many idle connections are kept; by default 100.
                          format: int32
                          maximum: 65535.0
                          minimum: 1.0
                          type: integer
                        keepAliveTimeout:
                          description: Seconds for which an idle connection is kept; by default 90.
                          format: int32
                          maximum: 65535.0
                          minimum: 1.0
                          type: integer
                        noHappyEyeballs:
                          description: Do not try IPv4 and IPv6 side by side.
                          type: boolean
                        tcpKeepAlive:
                          description: Seconds between TCP keep-alives; by default 30.
                          format: int32
                          maximum: 65535.0
                          minimum: 1.0
                          type: integer
                        tlsTimeout:
                          description: Seconds to wait for the TLS handshake; by default 10.
                          format: int32
                          maximum: 65535.0
                          minimum: 1.0
                          type: integer
                      type: object
                    originScheme:
                      description: http, https, tcp, ssh, rdp or smb; by default it follows the origin's port.
                      type: string
                    originServerName:
                      description: >-
                        The name that an https origin's certificate must have; by default the hostname
                        that it is asked for.
                      type: string
                    originTlsVerify:
                      description: false accepts any certificate from an https origin.
                      type: boolean
                    path:
                      description: Only requests under this prefix.
                      minLength: 1
                      nullable: true
                      type: string
                  required:
                  - hostname
                  - origin
                  type: object
                type: array
              tunnelId:
                description: >-
                  The id of an existing, remotely configured tunnel, in place of a name. That
                  tunnel is never created or deleted.
                type: string
              tunnelName:
                description: >-
                  The tunnel's name at Cloudflare; by default <namespace>.<name>. It is created
                  unless it exists.
                type: string
            required:
            - accountId
            - apiTokenSecretRef
            type: object
          status:
            default:
              observedGeneration: -1
            description: What the operator last saw and did.
            properties:
              agents:
                description: The agents whose pods may serve this tunnel.
                items:
                  properties:
                    generated:
                      description: Whether the operator made it.
                      type: boolean
                    name:
                      description: Their name.
                      type: string
                    namespace:
                      description: The namespace of the agent and its Deployment.
                      type: string
                  required:
                  - name
                  - namespace
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              closed:
                description: >-
                  Guarded routes whose source has a fault. They answer 403, so that no wildcard
                  serves them unguarded.
                items:
                  properties:
                    hostname:
                      description: Its hostname.
                      type: string
                    path:
                      description: Its path.
                      type: string
                    source:
                      description: The object that claimed it, as Kind/namespace/name.
                      type: string
                  required:
                  - hostname
                  - source
                  type: object
                type: array
              cnameTarget:
                description: What a proxied CNAME must point at.
                type: string
              conditions:
                description: What works and what does not, with the fix.
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              hasApplications:
                description: Whether it may have Access applications.
                type: boolean
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
              phase:
                description: Follows the Ready condition.
                enum:
                - Pending
                - Ready
                - Error
                type: string
              readyConnectors:
                description: How many pods are connected to Cloudflare.
                format: int32
                type: integer
              routes:
                description: >-
                  Every route, with its origin, sources and state. The first source of a route
                  holds it against newcomers.
                items:
                  properties:
                    address:
                      description: The public address that clients connect to, with port.
                      type: string
                    hostname:
                      description: The public hostname of an https route.
                      type: string
                    idleTimeoutSeconds:
                      description: Seconds after which a silent UDP flow is forgotten, when that was set.
                      format: int32
                      type: integer
                    message:
                      description: What is wrong, and the fix.
                      type: string
                    name:
                      description: The entry name of a tcp or udp route.
                      type: string
                    options:
                      description: Its other settings.
                      properties:
                        access:
                          description: >-
                            The Access policies that a visitor must pass, in the order in which they are
                            tried.
                          items:
                            type: string
                          type: array
                        bandwidthLimit:
                          description: The most that one pod carries in a second.
                          type: string
                        dnsName:
                          description: The name that DNS gives to a public port's address.
                          type: string
                        healthCheck:
                          description: The route is served only while its origin passes this check.
                          properties:
                            path:
                              description: What is asked for over plain HTTP. Without it, a TCP connection is enough.
                              type: string
                          type: object
                        hostHeader:
                          description: The Host header that the origin is sent.
                          type: string
                        originCall:
                          description: How the origin is called, where the tunnel ends TLS.
                          properties:
                            scheme:
                              description: What the origin speaks.
                              enum:
                              - http
                              - https
                              - tcp
                              - ssh
                              - rdp
                              - smb
                              type: string
                            serverName:
                              description: >-
                                The name that its certificate must have; by default the one that it is asked
                                for.
                              type: string
                            tuning:
                              description: Timeouts and the like.
                              properties:
                                connectTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                disableChunkedEncoding:
                                  type: boolean
                                http2Origin:
                                  type: boolean
                                keepAliveConnections:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                keepAliveTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                noHappyEyeballs:
                                  type: boolean
                                tcpKeepAlive:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                tlsTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                              type: object
                            unverified:
                              description: Its certificate is not checked.
                              type: boolean
                          type: object
                        pinnedServers:
                          description: The servers that its source asked for.
                          items:
                            type: string
                          type: array
                        privateNetwork:
                          description: "Makes the route private: its port is on a private network, and only members reach it."
                          type: boolean
                        termination:
                          description: >-
                            TLS ends in a proxy that the operator runs beside the source. The route's
                            origin is that proxy.
                          properties:
                            h2c:
                              description: The upstream is sent HTTP/2.
                              type: boolean
                            issuer:
                              description: The cert-manager issuer that fills that Secret, as Kind/name.
                              type: string
                            secret:
                              default: ""
                              description: The Secret with the certificate, in the namespace of the route's source.
                              type: string
                            upstream:
                              default: ""
                              description: Where the proxy sends plain HTTP.
                              type: string
                          type: object
                        visitors:
                          description: "Makes the route private: it has no public port, and only holders of a key reach it."
                          properties:
                            key:
                              default: ""
                              description: The entry of that Secret.
                              type: string
                            peerToPeer:
                              description: Visitors connect directly, not through the server.
                              type: boolean
                            secret:
                              default: ""
                              description: The Secret with the key, in the namespace of the route's source.
                              type: string
                            users:
                              description: The users that may visit, beside holding the key.
                              items:
                                type: string
                              type: array
                          type: object
                      type: object
                    origin:
                      description: Where agents send the traffic.
                      type: string
                    path:
                      description: The prefix of the paths that an http route takes.
                      type: string
                    port:
                      description: The public port, or the first of a range.
                      format: int32
                      type: integer
                    portEnd:
                      description: The last public port of a range.
                      format: int32
                      type: integer
                    protocol:
                      description: How clients reach it.
                      enum:
                      - http
                      type: string
                    proxyProtocol:
                      description: Whether a PROXY header is sent to the origin, when that was set.
                      enum:
                      - none
                      - v2
                      type: string
                    reason:
                      description: The code of the finding that explains the state.
                      type: string
                    servers:
                      description: The servers of the pool that it is on.
                      items:
                        type: string
                      type: array
                    sources:
                      description: The objects that claim it, as Kind/namespace/name.
                      items:
                        type: string
                      type: array
                    state:
                      description: "Ready: it is being served. Held: its source is gone, and its port is kept for a while."
                      enum:
                      - Pending
                      - Ready
                      - Refused
                      - Held
                      type: string
                    until:
                      description: >-
                        When a held port is released, a port that could not be bound is tried again, or
                        a withdrawal counts as late.
                      format: date-time
                      type: string
                  required:
                  - protocol
                  - sources
                  - state
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              summary:
                description: How many routes are ready, pending, refused and being withdrawn.
                type: string
              tunnelId:
                description: Cloudflare's id of the tunnel, once the operator runs it.
                type: string
              withdrawing:
                description: >-
                  Routes that are no longer wanted, but that a pod may still serve. They count as
                  public until they leave this list.
                items:
                  properties:
                    address:
                      description: The public address that clients connect to, with port.
                      type: string
                    hostname:
                      description: The public hostname of an https route.
                      type: string
                    idleTimeoutSeconds:
                      description: Seconds after which a silent UDP flow is forgotten, when that was set.
                      format: int32
                      type: integer
                    message:
                      description: What is wrong, and the fix.
                      type: string
                    name:
                      description: The entry name of a tcp or udp route.
                      type: string
                    options:
                      description: Its other settings.
                      properties:
                        access:
                          description: >-
                            The Access policies that a visitor must pass, in the order in which they are
                            tried.
                          items:
                            type: string
                          type: array
                        bandwidthLimit:
                          description: The most that one pod carries in a second.
                          type: string
                        dnsName:
                          description: The name that DNS gives to a public port's address.
                          type: string
                        healthCheck:
                          description: The route is served only while its origin passes this check.
                          properties:
                            path:
                              description: What is asked for over plain HTTP. Without it, a TCP connection is enough.
                              type: string
                          type: object
                        hostHeader:
                          description: The Host header that the origin is sent.
                          type: string
                        originCall:
                          description: How the origin is called, where the tunnel ends TLS.
                          properties:
                            scheme:
                              description: What the origin speaks.
                              enum:
                              - http
                              - https
                              - tcp
                              - ssh
                              - rdp
                              - smb
                              type: string
                            serverName:
                              description: >-
                                The name that its certificate must have; by default the one that it is asked
                                for.
                              type: string
                            tuning:
                              description: Timeouts and the like.
                              properties:
                                connectTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                disableChunkedEncoding:
                                  type: boolean
                                http2Origin:
                                  type: boolean
                                keepAliveConnections:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                keepAliveTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                noHappyEyeballs:
                                  type: boolean
                                tcpKeepAlive:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                tlsTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                              type: object
                            unverified:
                              description: Its certificate is not checked.
                              type: boolean
                          type: object
                        pinnedServers:
                          description: The servers that its source asked for.
                          items:
                            type: string
                          type: array
                        privateNetwork:
                          description: "Makes the route private: its port is on a private network, and only members reach it."
                          type: boolean
                        termination:
                          description: >-
                            TLS ends in a proxy that the operator runs beside the source. The route's
                            origin is that proxy.
                          properties:
                            h2c:
                              description: The upstream is sent HTTP/2.
                              type: boolean
                            issuer:
                              description: The cert-manager issuer that fills that Secret, as Kind/name.
                              type: string
                            secret:
                              default: ""
                              description: The Secret with the certificate, in the namespace of the route's source.
                              type: string
                            upstream:
                              default: ""
                              description: Where the proxy sends plain HTTP.
                              type: string
                          type: object
                        visitors:
                          description: "Makes the route private: it has no public port, and only holders of a key reach it."
                          properties:
                            key:
                              default: ""
                              description: The entry of that Secret.
                              type: string
                            peerToPeer:
                              description: Visitors connect directly, not through the server.
                              type: boolean
                            secret:
                              default: ""
                              description: The Secret with the key, in the namespace of the route's source.
                              type: string
                            users:
                              description: The users that may visit, beside holding the key.
                              items:
                                type: string
                              type: array
                          type: object
                      type: object
                    origin:
                      description: Where agents send the traffic.
                      type: string
                    path:
                      description: The prefix of the paths that an http route takes.
                      type: string
                    port:
                      description: The public port, or the first of a range.
                      format: int32
                      type: integer
                    portEnd:
                      description: The last public port of a range.
                      format: int32
                      type: integer
                    protocol:
                      description: How clients reach it.
                      enum:
                      - http
                      type: string
                    proxyProtocol:
                      description: Whether a PROXY header is sent to the origin, when that was set.
                      enum:
                      - none
                      - v2
                      type: string
                    reason:
                      description: The code of the finding that explains the state.
                      type: string
                    servers:
                      description: The servers of the pool that it is on.
                      items:
                        type: string
                      type: array
                    sources:
                      description: The objects that claim it, as Kind/namespace/name.
                      items:
                        type: string
                      type: array
                    state:
                      description: "Ready: it is being served. Held: its source is gone, and its port is kept for a while."
                      enum:
                      - Pending
                      - Ready
                      - Refused
                      - Held
                      type: string
                    until:
                      description: >-
                        When a held port is released, a port that could not be bound is tried again, or
                        a withdrawal counts as late.
                      format: date-time
                      type: string
                  required:
                  - protocol
                  - sources
                  - state
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              writtenRules:
                description: >-
                  Digests of the last lists of rules that the operator wrote, by which it knows
                  its own from anyone else's.
                items:
                  type: string
                type: array
              zones:
                description: The ids of the zones that may hold its DNS records.
                items:
                  type: string
                type: array
            type: object
        required:
        - spec
        title: CloudflareTunnel
        type: object
        x-kubernetes-validations:
        - fieldPath: .spec.accountId
          message: >-
            cannot change once the tunnel runs; create another CloudflareTunnel, and move
            the sources
          rule: "!oldSelf.?status.?tunnelId.hasValue() || (has(self.spec.accountId) ? has(oldSelf.spec.accountId) && self.spec.accountId == oldSelf.spec.accountId : !has(oldSelf.spec.accountId))"
        - fieldPath: .spec.tunnelName
          message: >-
            cannot change once the tunnel runs; create another CloudflareTunnel, and move
            the sources
          rule: "!oldSelf.?status.?tunnelId.hasValue() || (has(self.spec.tunnelName) ? has(oldSelf.spec.tunnelName) && self.spec.tunnelName == oldSelf.spec.tunnelName : !has(oldSelf.spec.tunnelName))"
        - fieldPath: .spec.tunnelId
          message: >-
            cannot change once the tunnel runs; create another CloudflareTunnel, and move
            the sources
          rule: "!oldSelf.?status.?tunnelId.hasValue() || (has(self.spec.tunnelId) ? has(oldSelf.spec.tunnelId) && self.spec.tunnelId == oldSelf.spec.tunnelId : !has(oldSelf.spec.tunnelId))"
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: headscaletunnels.towonel.io
spec:
  group: towonel.io
  names:
    categories:
    - tunnels
    kind: HeadscaleTunnel
    plural: headscaletunnels
    singular: headscaletunnel
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Serving")].status
      name: Serving
      type: string
    - jsonPath: .status.node.name
      name: Node
      type: string
    - jsonPath: .status.summary
      name: Routes
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          A HeadscaleTunnel makes TCP ports reachable on a Headscale tailnet, and nowhere
          else.
        properties:
          spec:
            description: What the tunnel should be.
            properties:
              apiKeySecretRef:
                description: The Secret with a key from `headscale apikeys create`.
                properties:
                  key:
                    description: The key in the Secret; "token" when empty.
                    type: string
                  name:
                    description: The Secret's name.
                    type: string
                required:
                - name
                type: object
              caSecretRef:
                description: The Secret with the server's private CA. Here the key is "ca.crt" when empty.
                properties:
                  key:
                    description: The key in the Secret; "token" when empty.
                    type: string
                  name:
                    description: The Secret's name.
                    type: string
                required:
                - name
                type: object
              connector:
                description: The node's pod. There is at most one, and it never has the host's network.
                properties:
                  affinity:
                    description: The pod's affinity.
                    properties:
                      nodeAffinity:
                        description: Describes node affinity scheduling rules for the pod.
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the affinity
                              expressions specified by this field, but it may choose a node that violates one or
                              more of the expressions. The node that is most preferred is the one with the
                              greatest sum of weights, i.e. for each node that meets all of the scheduling
                              requirements (resource request, requiredDuringScheduling affinity expressions, etc.),
                              compute a sum by iterating through the elements of this field and adding "weight"
                              to the sum if the node matches the corresponding matchExpressions; the node(s)
                              with the highest sum are the most preferred.
                            items:
                              description: >-
                                An empty preferred scheduling term matches all objects with implicit weight 0
                                (i.e. it's a no-op). A null preferred scheduling term matches no objects (i.e. is
                                also a no-op).
                              properties:
                                preference:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchFields:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                  type: object
                                weight:
                                  format: int32
                                  type: integer
                              required:
                              - preference
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the affinity requirements specified by this field are not met at scheduling
                              time, the pod will not be scheduled onto the node. If the affinity requirements
                              specified by this field cease to be met at some point during pod execution (e.g.
                              due to an update), the system may or may not try to eventually evict the pod from
                              its node.
                            properties:
                              nodeSelectorTerms:
                                items:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchFields:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                  type: object
                                type: array
                            required:
                            - nodeSelectorTerms
                            type: object
                        type: object
                      podAffinity:
                        description: >-
                          Describes pod affinity scheduling rules (e.g. co-locate this pod in the same
                          node, zone, etc. as some other pod(s)).
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the affinity
                              expressions specified by this field, but it may choose a node that violates one or
                              more of the expressions. The node that is most preferred is the one with the
                              greatest sum of weights, i.e. for each node that meets all of the scheduling
                              requirements (resource request, requiredDuringScheduling affinity expressions, etc.),
                              compute a sum by iterating through the elements of this field and adding "weight"
                              to the sum if the node has pods which matches the corresponding podAffinityTerm;
                              the node(s) with the highest sum are the most preferred.
                            items:
                              description: >-
                                The weights of all of the matched WeightedPodAffinityTerm fields are added
                                per-node to find the most preferred node(s)
                              properties:
                                podAffinityTerm:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the affinity requirements specified by this field are not met at scheduling
                              time, the pod will not be scheduled onto the node. If the affinity requirements
                              specified by this field cease to be met at some point during pod execution (e.g.
                              due to a pod label update), the system may or may not try to eventually evict the
                              pod from its node. When there are multiple elements, the lists of nodes
                              corresponding to each podAffinityTerm are intersected, i.e. all terms must be satisfied.
                            items:
                              description: >-
                                Defines a set of pods (namely those matching the labelSelector relative to the
                                given namespace(s)) that this pod should be co-located (affinity) or not
                                co-located (anti-affinity) with, where co-located is defined as running on a node whose
                                value of the label with key <topologyKey> matches that of any node on which a pod
                                of the set of pods is running
                              properties:
                                labelSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                matchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                mismatchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                namespaceSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                topologyKey:
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                        type: object
                      podAntiAffinity:
                        description: >-
                          Describes pod anti-affinity scheduling rules (e.g. avoid putting this pod in
                          the same node, zone, etc. as some other pod(s)).
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              The scheduler will prefer to schedule pods to nodes that satisfy the
                              anti-affinity expressions specified by this field, but it may choose a node that violates
                              one or more of the expressions. The node that is most preferred is the one with
                              the greatest sum of weights, i.e. for each node that meets all of the scheduling
                              requirements (resource request, requiredDuringScheduling anti-affinity expressions,
                              etc.), compute a sum by iterating through the elements of this field and adding
                              "weight" to the sum if the node has pods which matches the corresponding
                              podAffinityTerm; the node(s) with the highest sum are the most preferred.
                            items:
                              description: >-
                                The weights of all of the matched WeightedPodAffinityTerm fields are added
                                per-node to find the most preferred node(s)
                              properties:
                                podAffinityTerm:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: >-
                              If the anti-affinity requirements specified by this field are not met at
                              scheduling time, the pod will not be scheduled onto the node. If the anti-affinity
                              requirements specified by this field cease to be met at some point during pod
                              execution (e.g. due to a pod label update), the system may or may not try to eventually
                              evict the pod from its node. When there are multiple elements, the lists of nodes
                              corresponding to each podAffinityTerm are intersected, i.e. all terms must be
                              satisfied.
                            items:
                              description: >-
                                Defines a set of pods (namely those matching the labelSelector relative to the
                                given namespace(s)) that this pod should be co-located (affinity) or not
                                co-located (anti-affinity) with, where co-located is defined as running on a node whose
                                value of the label with key <topologyKey> matches that of any node on which a pod
                                of the set of pods is running
                              properties:
                                labelSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                matchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                mismatchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                namespaceSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                topologyKey:
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                        type: object
                    type: object
                  disruptionBudget:
                    description: Makes a PodDisruptionBudget for the pods.
                    properties:
                      maxUnavailable:
                        x-kubernetes-int-or-string: true
                      minAvailable:
                        x-kubernetes-int-or-string: true
                    type: object
                  hostNetwork:
                    description: >-
                      Runs the pods in their node's network, one to a node. An old pod then stops
                      before its successor starts.
                    type: boolean
                  image:
                    description: >-
                      The image; by default the version that this operator pins. For frp it needs a
                      shell, and frpc or frps on its path.
                    type: string
                  imagePullSecrets:
                    description: The pod's image pull secrets.
                    items:
                      description: >-
                        LocalObjectReference contains enough information to let you locate the
                        referenced object inside the same namespace.
                      properties:
                        name:
                          description: "Name of the referent. This field is effectively required, but due to backwards compatibility is allowed to be empty. Instances of this type with an empty value here are almost certainly wrong. More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names"
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  logLevel:
                    description: >-
                      How much it logs. At info frpc logs every probe, and at debug cloudflared logs
                      the headers of every request.
                    enum:
                    - warn
                    - error
                    - info
                    - debug
                    type: string
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: The pod's node selector.
                    type: object
                  podAnnotations:
                    additionalProperties:
                      type: string
                    description: Annotations for the pods.
                    type: object
                  podLabels:
                    additionalProperties:
                      type: string
                    description: More labels for the pods.
                    type: object
                  podSecurityContext:
                    description: >-
                      Replaces the pod's default security context, which meets the restricted Pod
                      Security level.
                    properties:
                      appArmorProfile:
                        description: >-
                          appArmorProfile is the AppArmor options to use by the containers in this pod.
                          Note that this field cannot be set when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile loaded on the node that should be used.
                              The profile must be preconfigured on the node to work. Must match the loaded name
                              of the profile. Must be set if and only if type is "Localhost".
                            type: string
                          type:
                            description: |-
                              type indicates which kind of AppArmor profile will be applied. Valid options are:
                                Localhost - a profile pre-loaded on the node.
                                RuntimeDefault - the container runtime's default profile.
                                Unconfined - no AppArmor enforcement.
                            type: string
                        required:
                        - type
                        type: object
                      fsGroup:
                        description: |-
                          A special supplemental group that applies to all containers in a pod. Some volume types allow the Kubelet to change the ownership of that volume to be owned by the pod:

                          1. The owning GID will be the FSGroup 2. The setgid bit is set (new files created in the volume will be owned by FSGroup) 3. The permission bits are OR'd with rw-rw----

                          If unset, the Kubelet will not modify the ownership and permissions of any volume. Note that this field cannot be set when spec.os.name is windows.
                        format: int64
                        type: integer
                      fsGroupChangePolicy:
                        description: "fsGroupChangePolicy defines behavior of changing ownership and permission of the volume before being exposed inside Pod. This field will only apply to volume types which support fsGroup based ownership(and permissions). It will have no effect on ephemeral volume types such as: secret, configmaps and emptydir. Valid values are \"OnRootMismatch\" and \"Always\". If not specified, \"Always\" is used. Note that this field cannot be set when spec.os.name is windows."
                        type: string
                      runAsGroup:
                        description: >-
                          The GID to run the entrypoint of the container process. Uses runtime default if
                          unset. May also be set in SecurityContext.  If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence for
                          that container. Note that this field cannot be set when spec.os.name is windows.
                        format: int64
                        type: integer
                      runAsNonRoot:
                        description: >-
                          Indicates that the container must run as a non-root user. If true, the Kubelet
                          will validate the image at runtime to ensure that it does not run as UID 0 (root)
                          and fail to start the container if it does. If unset or false, no such
                          validation will be performed. May also be set in SecurityContext.  If set in both
                          SecurityContext and PodSecurityContext, the value specified in SecurityContext takes
                          precedence.
                        type: boolean
                      runAsUser:
                        description: >-
                          The UID to run the entrypoint of the container process. Defaults to user
                          specified in image metadata if unspecified. May also be set in SecurityContext.  If set
                          in both SecurityContext and PodSecurityContext, the value specified in
                          SecurityContext takes precedence for that container. Note that this field cannot be set
                          when spec.os.name is windows.
                        format: int64
                        type: integer
                      seLinuxChangePolicy:
                        description: |-
                          seLinuxChangePolicy defines how the container's SELinux label is applied to all volumes used by the Pod. It has no effect on nodes that do not support SELinux or to volumes does not support SELinux. Valid values are "MountOption" and "Recursive".

                          "Recursive" means relabeling of all files on all Pod volumes by the container runtime. This may be slow for large volumes, but allows mixing privileged and unprivileged Pods sharing the same volume on the same node.

                          "MountOption" mounts all eligible Pod volumes with `-o context` mount option. This requires all Pods that share the same volume to use the same SELinux label. It is not possible to share the same volume among privileged and unprivileged Pods. Eligible volumes are in-tree FibreChannel and iSCSI volumes, and all CSI volumes whose CSI driver announces SELinux support by setting spec.seLinuxMount: true in their CSIDriver instance. Other volumes are always re-labelled recursively. "MountOption" value is allowed only when SELinuxMount feature gate is enabled.

                          If not specified and SELinuxMount feature gate is enabled, "MountOption" is used. If not specified and SELinuxMount feature gate is disabled, "MountOption" is used for ReadWriteOncePod volumes and "Recursive" for all other volumes.

                          This field affects only Pods that have SELinux label set, either in PodSecurityContext or in SecurityContext of all containers.

                          All Pods that use the same volume should use the same seLinuxChangePolicy, otherwise some pods can get stuck in ContainerCreating state. Note that this field cannot be set when spec.os.name is windows.
                        type: string
                      seLinuxOptions:
                        description: >-
                          The SELinux context to be applied to all containers. If unspecified, the
                          container runtime will allocate a random SELinux context for each container.  May also
                          be set in SecurityContext.  If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence for that container.
                          Note that this field cannot be set when spec.os.name is windows.
                        properties:
                          level:
                            description: Level is SELinux level label that applies to the container.
                            type: string
                          role:
                            description: Role is a SELinux role label that applies to the container.
                            type: string
                          type:
                            description: Type is a SELinux type label that applies to the container.
                            type: string
                          user:
                            description: User is a SELinux user label that applies to the container.
                            type: string
                        type: object
                      seccompProfile:
                        description: >-
                          The seccomp options to use by the containers in this pod. Note that this field
                          cannot be set when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile defined in a file on the node should be
                              used. The profile must be preconfigured on the node to work. Must be a descending
                              path, relative to the kubelet's configured seccomp profile location. Must be set
                              if type is "Localhost". Must NOT be set for any other type.
                            type: string
                          type:
                            description: |-
                              type indicates which kind of seccomp profile will be applied. Valid options are:

                              Localhost - a profile defined in a file on the node should be used. RuntimeDefault - the container runtime default profile should be used. Unconfined - no profile should be applied.
                            type: string
                        required:
                        - type
                        type: object
                      supplementalGroups:
                        description: >-
                          A list of groups applied to the first process run in each container, in
                          addition to the container's primary GID and fsGroup (if specified).  If the
                          SupplementalGroupsPolicy feature is enabled, the supplementalGroupsPolicy field determines
                          whether these are in addition to or instead of any group memberships defined in the
                          container image. If unspecified, no additional groups are added, though group
                          memberships defined in the container image may still be used, depending on the
                          supplementalGroupsPolicy field. Note that this field cannot be set when spec.os.name
                          is windows.
                        items:
                          format: int64
                          type: integer
                        type: array
                      supplementalGroupsPolicy:
                        description: >-
                          Defines how supplemental groups of the first container processes are
                          calculated. Valid values are "Merge" and "Strict". If not specified, "Merge" is used.
                          (Alpha) Using the field requires the SupplementalGroupsPolicy feature gate to be
                          enabled and the container runtime must implement support for this feature. Note that
                          this field cannot be set when spec.os.name is windows.
                        type: string
                      sysctls:
                        description: >-
                          Sysctls hold a list of namespaced sysctls used for the pod. Pods with
                          unsupported sysctls (by the container runtime) might fail to launch. Note that this field
                          cannot be set when spec.os.name is windows.
                        items:
                          description: Sysctl defines a kernel parameter to be set
                          properties:
                            name:
                              description: Name of a property to set
                              type: string
                            value:
                              description: Value of a property to set
                              type: string
                          required:
                          - name
                          - value
                          type: object
                        type: array
                      windowsOptions:
                        description: >-
                          The Windows specific settings applied to all containers. If unspecified, the
                          options within a container's SecurityContext will be used. If set in both
                          SecurityContext and PodSecurityContext, the value specified in SecurityContext takes
                          precedence. Note that this field cannot be set when spec.os.name is linux.
                        properties:
                          gmsaCredentialSpec:
                            description: >-
                              GMSACredentialSpec is where the GMSA admission webhook
                              (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the GMSA credential spec named
                              by the GMSACredentialSpecName field.
                            type: string
                          gmsaCredentialSpecName:
                            description: GMSACredentialSpecName is the name of the GMSA credential spec to use.
                            type: string
                          hostProcess:
                            description: >-
                              HostProcess determines if a container should be run as a 'Host Process'
                              container. All of a Pod's containers must have the same effective HostProcess value (it
                              is not allowed to have a mix of HostProcess containers and non-HostProcess
                              containers). In addition, if HostProcess is true then HostNetwork must also be set to
                              true.
                            type: boolean
                          runAsUserName:
                            description: >-
                              The UserName in Windows to run the entrypoint of the container process.
                              Defaults to the user specified in image metadata if unspecified. May also be set in
                              PodSecurityContext. If set in both SecurityContext and PodSecurityContext, the value
                              specified in SecurityContext takes precedence.
                            type: string
                        type: object
                    type: object
                  priorityClassName:
                    description: The pod's priority class.
                    type: string
                  replicas:
                    description: >-
                      The number of pods. Without it there is one at first, and an autoscaler may
                      change that.
                    format: int32
                    type: integer
                  resources:
                    description: >-
                      The container's resources. Memory defaults to a request of 128Mi and a limit of
                      512Mi.
                    properties:
                      claims:
                        description: |-
                          Claims lists the names of resources, defined in spec.resourceClaims, that are used by this container.

                          This is an alpha field and requires enabling the DynamicResourceAllocation feature gate.

                          This field is immutable. It can only be set for containers.
                        items:
                          description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                          properties:
                            name:
                              description: >-
                                Name must match the name of one entry in pod.spec.resourceClaims of the Pod
                                where this field is used. It makes that resource available inside a container.
                              type: string
                            request:
                              description: >-
                                Request is the name chosen for a request in the referenced claim. If empty,
                                everything from the claim is made available, otherwise only the result of this
                                request.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                      limits:
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                        description: "Limits describes the maximum amount of compute resources allowed. More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/"
                        type: object
                      requests:
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                        description: "Requests describes the minimum amount of compute resources required. If Requests is omitted for a container, it defaults to Limits if that is explicitly specified, otherwise to an implementation-defined value. Requests cannot exceed Limits. More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/"
                        type: object
                    type: object
                  securityContext:
                    description: Replaces the container's default security context.
                    properties:
                      allowPrivilegeEscalation:
                        description: "AllowPrivilegeEscalation controls whether a process can gain more privileges than its parent process. This bool directly controls if the no_new_privs flag will be set on the container process. AllowPrivilegeEscalation is true always when the container is: 1) run as Privileged 2) has CAP_SYS_ADMIN Note that this field cannot be set when spec.os.name is windows."
                        type: boolean
                      appArmorProfile:
                        description: >-
                          appArmorProfile is the AppArmor options to use by this container. If set, this
                          profile overrides the pod's appArmorProfile. Note that this field cannot be set
                          when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile loaded on the node that should be used.
                              The profile must be preconfigured on the node to work. Must match the loaded name
                              of the profile. Must be set if and only if type is "Localhost".
                            type: string
                          type:
                            description: |-
                              type indicates which kind of AppArmor profile will be applied. Valid options are:
                                Localhost - a profile pre-loaded on the node.
                                RuntimeDefault - the container runtime's default profile.
                                Unconfined - no AppArmor enforcement.
                            type: string
                        required:
                        - type
                        type: object
                      capabilities:
                        description: >-
                          The capabilities to add/drop when running containers. Defaults to the default
                          set of capabilities granted by the container runtime. Note that this field cannot
                          be set when spec.os.name is windows.
                        properties:
                          add:
                            description: Added capabilities
                            items:
                              type: string
                            type: array
                          drop:
                            description: Removed capabilities
                            items:
                              type: string
                            type: array
                        type: object
                      privileged:
                        description: >-
                          Run container in privileged mode. Processes in privileged containers are
                          essentially equivalent to root on the host. Defaults to false. Note that this field
                          cannot be set when spec.os.name is windows.
                        type: boolean
                      procMount:
                        description: >-
                          procMount denotes the type of proc mount to use for the containers. The default
                          value is Default which uses the container runtime defaults for readonly paths
                          and masked paths. This requires the ProcMountType feature flag to be enabled. Note
                          that this field cannot be set when spec.os.name is windows.
                        type: string
                      readOnlyRootFilesystem:
                        description: >-
                          Whether this container has a read-only root filesystem. Default is false. Note
                          that this field cannot be set when spec.os.name is windows.
                        type: boolean
                      runAsGroup:
                        description: >-
                          The GID to run the entrypoint of the container process. Uses runtime default if
                          unset. May also be set in PodSecurityContext.  If set in both SecurityContext
                          and PodSecurityContext, the value specified in SecurityContext takes precedence.
                          Note that this field cannot be set when spec.os.name is windows.
                        format: int64
                        type: integer
                      runAsNonRoot:
                        description: >-
                          Indicates that the container must run as a non-root user. If true, the Kubelet
                          will validate the image at runtime to ensure that it does not run as UID 0 (root)
                          and fail to start the container if it does. If unset or false, no such
                          validation will be performed. May also be set in PodSecurityContext.  If set in both
                          SecurityContext and PodSecurityContext, the value specified in SecurityContext takes
                          precedence.
                        type: boolean
                      runAsUser:
                        description: >-
                          The UID to run the entrypoint of the container process. Defaults to user
                          specified in image metadata if unspecified. May also be set in PodSecurityContext.  If
                          set in both SecurityContext and PodSecurityContext, the value specified in
                          SecurityContext takes precedence. Note that this field cannot be set when spec.os.name
                          is windows.
                        format: int64
                        type: integer
                      seLinuxOptions:
                        description: >-
                          The SELinux context to be applied to the container. If unspecified, the
                          container runtime will allocate a random SELinux context for each container.  May also
                          be set in PodSecurityContext.  If set in both SecurityContext and
                          PodSecurityContext, the value specified in SecurityContext takes precedence. Note that this field
                          cannot be set when spec.os.name is windows.
                        properties:
                          level:
                            description: Level is SELinux level label that applies to the container.
                            type: string
                          role:
                            description: Role is a SELinux role label that applies to the container.
                            type: string
                          type:
                            description: Type is a SELinux type label that applies to the container.
                            type: string
                          user:
                            description: User is a SELinux user label that applies to the container.
                            type: string
                        type: object
                      seccompProfile:
                        description: >-
                          The seccomp options to use by this container. If seccomp options are provided
                          at both the pod & container level, the container options override the pod options.
                          Note that this field cannot be set when spec.os.name is windows.
                        properties:
                          localhostProfile:
                            description: >-
                              localhostProfile indicates a profile defined in a file on the node should be
                              used. The profile must be preconfigured on the node to work. Must be a descending
                              path, relative to the kubelet's configured seccomp profile location. Must be set
                              if type is "Localhost". Must NOT be set for any other type.
                            type: string
                          type:
                            description: |-
                              type indicates which kind of seccomp profile will be applied. Valid options are:

                              Localhost - a profile defined in a file on the node should be used. RuntimeDefault - the container runtime default profile should be used. Unconfined - no profile should be applied.
                            type: string
                        required:
                        - type
                        type: object
                      windowsOptions:
                        description: >-
                          The Windows specific settings applied to all containers. If unspecified, the
                          options from the PodSecurityContext will be used. If set in both SecurityContext
                          and PodSecurityContext, the value specified in SecurityContext takes precedence.
                          Note that this field cannot be set when spec.os.name is linux.
                        properties:
                          gmsaCredentialSpec:
                            description: >-
                              GMSACredentialSpec is where the GMSA admission webhook
                              (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the GMSA credential spec named
                              by the GMSACredentialSpecName field.
                            type: string
                          gmsaCredentialSpecName:
                            description: GMSACredentialSpecName is the name of the GMSA credential spec to use.
                            type: string
                          hostProcess:
                            description: >-
                              HostProcess determines if a container should be run as a 'Host Process'
                              container. All of a Pod's containers must have the same effective HostProcess value (it
                              is not allowed to have a mix of HostProcess containers and non-HostProcess
                              containers). In addition, if HostProcess is true then HostNetwork must also be set to
                              true.
                            type: boolean
                          runAsUserName:
                            description: >-
                              The UserName in Windows to run the entrypoint of the container process.
                              Defaults to the user specified in image metadata if unspecified. May also be set in
                              PodSecurityContext. If set in both SecurityContext and PodSecurityContext, the value
                              specified in SecurityContext takes precedence.
                            type: string
                        type: object
                    type: object
                  tolerations:
                    description: The pod's tolerations.
                    items:
                      description: >-
                        The pod this Toleration is attached to tolerates any taint that matches the
                        triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: >-
                            Effect indicates the taint effect to match. Empty means match all taint
                            effects. When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: >-
                            Key is the taint key that the toleration applies to. Empty means match all
                            taint keys. If the key is empty, operator must be Exists; this combination means to
                            match all values and all keys.
                          type: string
                        operator:
                          description: >-
                            Operator represents a key's relationship to the value. Valid operators are
                            Exists and Equal. Defaults to Equal. Exists is equivalent to wildcard for value, so
                            that a pod can tolerate all taints of a particular category.
                          type: string
                        tolerationSeconds:
                          description: >-
                            TolerationSeconds represents the period of time the toleration (which must be
                            of effect NoExecute, otherwise this field is ignored) tolerates the taint. By
                            default, it is not set, which means tolerate the taint forever (do not evict). Zero
                            and negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: >-
                            Value is the taint value the toleration matches to. If the operator is Exists,
                            the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    type: array
                  topologySpreadConstraints:
                    description: How the pods spread. A constraint with no labelSelector selects these pods.
                    items:
                      description: >-
                        TopologySpreadConstraint specifies how to spread matching pods among the given
                        topology.
                      properties:
                        labelSelector:
                          description: >-
                            LabelSelector is used to find matching pods. Pods that match this label
                            selector are counted to determine the number of pods in their corresponding topology
                            domain.
                          properties:
                            matchExpressions:
                              description: >-
                                matchExpressions is a list of label selector requirements. The requirements are
                                ANDed.
                              items:
                                description: >-
                                  A label selector requirement is a selector that contains values, a key, and an
                                  operator that relates the key and values.
                                properties:
                                  key:
                                    type: string
                                  operator:
                                    type: string
                                  values:
                                    items:
                                      type: string
                                    type: array
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: >-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the
                                matchLabels map is equivalent to an element of matchExpressions, whose key field is
                                "key", the operator is "In", and the values array contains only "value". The
                                requirements are ANDed.
                              type: object
                          type: object
                        matchLabelKeys:
                          description: |-
                            MatchLabelKeys is a set of pod label keys to select the pods over which spreading will be calculated. The keys are used to lookup values from the incoming pod labels, those key-value labels are ANDed with labelSelector to select the group of existing pods over which spreading will be calculated for the incoming pod. The same key is forbidden to exist in both MatchLabelKeys and LabelSelector. MatchLabelKeys cannot be set when LabelSelector isn't set. Keys that don't exist in the incoming pod labels will be ignored. A null or empty list means only match against labelSelector.

                            This is a beta field and requires the MatchLabelKeysInPodTopologySpread feature gate to be enabled (enabled by default).
                          items:
                            type: string
                          type: array
                        maxSkew:
                          description: "MaxSkew describes the degree to which pods may be unevenly distributed. When `whenUnsatisfiable=DoNotSchedule`, it is the maximum permitted difference between the number of matching pods in the target topology and the global minimum. The global minimum is the minimum number of matching pods in an eligible domain or zero if the number of eligible domains is less than MinDomains. For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same labelSelector spread as 2/2/1: In this case, the global minimum is 1. | zone1 | zone2 | zone3 | |  P P  |  P P  |   P   | - if MaxSkew is 1, incoming pod can only be scheduled to zone3 to become 2/2/2; scheduling it onto zone1(zone2) would make the ActualSkew(3-1) on zone1(zone2) violate MaxSkew(1). - if MaxSkew is 2, incoming pod can be scheduled onto any zone. When `whenUnsatisfiable=ScheduleAnyway`, it is used to give higher precedence to topologies that satisfy it. It's a required field. Default value is 1 and 0 is not allowed."
                          format: int32
                          type: integer
                        minDomains:
                          description: |-
                            MinDomains indicates a minimum number of eligible domains. When the number of eligible domains with matching topology keys is less than minDomains, Pod Topology Spread treats "global minimum" as 0, and then the calculation of Skew is performed. And when the number of eligible domains with matching topology keys equals or greater than minDomains, this value has no effect on scheduling. As a result, when the number of eligible domains is less than minDomains, scheduler won't schedule more than maxSkew Pods to those domains. If value is nil, the constraint behaves as if MinDomains is equal to 1. Valid values are integers greater than 0. When value is not nil, WhenUnsatisfiable must be DoNotSchedule.

                            For example, in a 3-zone cluster, MaxSkew is set to 2, MinDomains is set to 5 and pods with the same labelSelector spread as 2/2/2: | zone1 | zone2 | zone3 | |  P P  |  P P  |  P P  | The number of domains is less than 5(MinDomains), so "global minimum" is treated as 0. In this situation, new pod with the same labelSelector cannot be scheduled, because computed skew will be 3(3 - 0) if new Pod is scheduled to any of the three zones, it will violate MaxSkew.
                          format: int32
                          type: integer
                        nodeAffinityPolicy:
                          description: |-
                            NodeAffinityPolicy indicates how we will treat Pod's nodeAffinity/nodeSelector when calculating pod topology spread skew. Options are: - Honor: only nodes matching nodeAffinity/nodeSelector are included in the calculations. - Ignore: nodeAffinity/nodeSelector are ignored. All nodes are included in the calculations.

                            If this value is nil, the behavior is equivalent to the Honor policy.
                          type: string
                        nodeTaintsPolicy:
                          description: |-
                            NodeTaintsPolicy indicates how we will treat node taints when calculating pod topology spread skew. Options are: - Honor: nodes without taints, along with tainted nodes for which the incoming pod has a toleration, are included. - Ignore: node taints are ignored. All nodes are included.

                            If this value is nil, the behavior is equivalent to the Ignore policy.
                          type: string
                        topologyKey:
                          description: >-
                            TopologyKey is the key of node labels. Nodes that have a label with this key
                            and identical values are considered to be in the same topology. We consider each
                            <key, value> as a "bucket", and try to put balanced number of pods into each
                            bucket. We define a domain as a particular instance of a topology. Also, we define an
                            eligible domain as a domain whose nodes meet the requirements of
                            nodeAffinityPolicy and nodeTaintsPolicy. e.g. If TopologyKey is "kubernetes.io/hostname", each
                            Node is a domain of that topology. And, if TopologyKey is
                            "topology.kubernetes.io/zone", each zone is a domain of that topology. It's a required field.
                          type: string
                        whenUnsatisfiable:
                          description: |-
                            WhenUnsatisfiable indicates how to deal with a pod if it doesn't satisfy the spread constraint. - DoNotSchedule (default) tells the scheduler not to schedule it. - ScheduleAnyway tells the scheduler to schedule the pod in any location,
                              but giving higher precedence to topologies that would help reduce the
                              skew.
                            A constraint is considered "Unsatisfiable" for an incoming pod if and only if every possible node assignment for that pod would violate "MaxSkew" on some topology. For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same labelSelector spread as 3/1/1: | zone1 | zone2 | zone3 | | P P P |   P   |   P   | If WhenUnsatisfiable is set to DoNotSchedule, incoming pod can only be scheduled to zone2(zone3) to become 3/2/1(3/1/2) as ActualSkew(2-1) on zone2(zone3) satisfies MaxSkew(1). In other words, the cluster can still be imbalanced, but scheduler won't make it *more* imbalanced. It's a required field.
                          type: string
                      required:
                      - maxSkew
                      - topologyKey
                      - whenUnsatisfiable
                      type: object
                    type: array
                type: object
              default:
                description: >-
                  Takes the new sources of this kind that name no tunnel, when several tunnels
                  would admit them.
                type: boolean
              deletionPolicy:
                description: >-
                  Whether deleting the tunnel removes its node and expires the keys of its
                  HeadscaleUsers, or only stops its pod.
                enum:
                - Delete
                - Retain
                type: string
              nodeName:
                description: The node's name on the tailnet, one label; by default the tunnel's.
                type: string
              policy:
                description: >-
                  What other namespaces may do with this tunnel; its own namespace may do
                  everything. When absent, the operator's --default-policy decides on ports, and no other
                  namespace gets a user.
                items:
                  properties:
                    allowOrigin:
                      description: Whether they may send traffic to any address, not only to their own pods.
                      type: boolean
                    namespaces:
                      description: The namespaces that the rule is for, or "*" for all.
                      items:
                        type: string
                      type: array
                    ports:
                      description: "Ports of the node that they may claim: a number, a range such as \"30000-30100\", or \"*\"."
                      items:
                        x-kubernetes-int-or-string: true
                      type: array
                    tags:
                      description: Tags that their keys may have, each written in full.
                      items:
                        type: string
                      type: array
                    users:
                      description: >-
                        Users that they may have keys for. An exact name may be an existing user. One
                        that ends in "*" covers only users that the namespace makes itself.
                      items:
                        type: string
                      type: array
                  required:
                  - namespaces
                  type: object
                type: array
              routes:
                description: Ports that no annotated object stands behind.
                items:
                  properties:
                    name:
                      description: Names it in the status; by default its protocol and number.
                      type: string
                    origin:
                      description: host:port to send the traffic to.
                      type: string
                    port:
                      description: The port on the tailnet; by default the origin's.
                      format: int32
                      maximum: 65535.0
                      minimum: 1.0
                      type: integer
                    protocol:
                      description: Only tcp, which is the default.
                      type: string
                    proxyProtocol:
                      description: v2 sends the origin a PROXY header; none (the default) does not.
                      type: string
                  required:
                  - origin
                  type: object
                type: array
              tags:
                description: The tags that the node joins with, such as tag:cluster.
                items:
                  maxLength: 253
                  type: string
                maxItems: 32
                type: array
              url:
                description: >-
                  The server, 0.28 or later. The operator calls its API there, and the node logs
                  in there.
                maxLength: 2048
                minLength: 1
                type: string
              user:
                description: The user whose key the node joins with. It is created unless it exists.
                maxLength: 253
                minLength: 1
                type: string
            required:
            - apiKeySecretRef
            - url
            - user
            type: object
          status:
            default:
              observedGeneration: -1
            description: What the operator last saw and did.
            properties:
              agents:
                description: The agents whose pods may serve this tunnel.
                items:
                  properties:
                    generated:
                      description: Whether the operator made it.
                      type: boolean
                    name:
                      description: Their name.
                      type: string
                    namespace:
                      description: The namespace of the agent and its Deployment.
                      type: string
                  required:
                  - name
                  - namespace
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              conditions:
                description: What works and what does not, with the fix.
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              node:
                description: The node, while the server has it.
                properties:
                  addresses:
                    description: Its addresses on the tailnet.
                    items:
                      type: string
                    type: array
                  id:
                    description: Its id, as `headscale nodes list` shows it.
                    type: string
                  machineKey:
                    description: Its public key, by which it is told from any other node.
                    type: string
                  name:
                    description: Its name on the tailnet.
                    type: string
                  online:
                    description: Whether it is connected to the server, and has not expired.
                    type: boolean
                type: object
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
              phase:
                description: Follows the Ready condition.
                enum:
                - Pending
                - Ready
                - Error
                type: string
              routes:
                description: >-
                  Every route, with its origin, sources and state. The first source of a route
                  holds it against newcomers.
                items:
                  properties:
                    address:
                      description: The public address that clients connect to, with port.
                      type: string
                    hostname:
                      description: The public hostname of an https route.
                      type: string
                    idleTimeoutSeconds:
                      description: Seconds after which a silent UDP flow is forgotten, when that was set.
                      format: int32
                      type: integer
                    message:
                      description: What is wrong, and the fix.
                      type: string
                    name:
                      description: The entry name of a tcp or udp route.
                      type: string
                    options:
                      description: Its other settings.
                      properties:
                        access:
                          description: >-
                            The Access policies that a visitor must pass, in the order in which they are
                            tried.
                          items:
                            type: string
                          type: array
                        bandwidthLimit:
                          description: The most that one pod carries in a second.
                          type: string
                        dnsName:
                          description: The name that DNS gives to a public port's address.
                          type: string
                        healthCheck:
                          description: The route is served only while its origin passes this check.
                          properties:
                            path:
                              description: What is asked for over plain HTTP. Without it, a TCP connection is enough.
                              type: string
                          type: object
                        hostHeader:
                          description: The Host header that the origin is sent.
                          type: string
                        originCall:
                          description: How the origin is called, where the tunnel ends TLS.
                          properties:
                            scheme:
                              description: What the origin speaks.
                              enum:
                              - http
                              - https
                              - tcp
                              - ssh
                              - rdp
                              - smb
                              type: string
                            serverName:
                              description: >-
                                The name that its certificate must have; by default the one that it is asked
                                for.
                              type: string
                            tuning:
                              description: Timeouts and the like.
                              properties:
                                connectTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                disableChunkedEncoding:
                                  type: boolean
                                http2Origin:
                                  type: boolean
                                keepAliveConnections:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                keepAliveTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                noHappyEyeballs:
                                  type: boolean
                                tcpKeepAlive:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                tlsTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                              type: object
                            unverified:
                              description: Its certificate is not checked.
                              type: boolean
                          type: object
                        pinnedServers:
                          description: The servers that its source asked for.
                          items:
                            type: string
                          type: array
                        privateNetwork:
                          description: "Makes the route private: its port is on a private network, and only members reach it."
                          type: boolean
                        termination:
                          description: >-
                            TLS ends in a proxy that the operator runs beside the source. The route's
                            origin is that proxy.
                          properties:
                            h2c:
                              description: The upstream is sent HTTP/2.
                              type: boolean
                            issuer:
                              description: The cert-manager issuer that fills that Secret, as Kind/name.
                              type: string
                            secret:
                              default: ""
                              description: The Secret with the certificate, in the namespace of the route's source.
                              type: string
                            upstream:
                              default: ""
                              description: Where the proxy sends plain HTTP.
                              type: string
                          type: object
                        visitors:
                          description: "Makes the route private: it has no public port, and only holders of a key reach it."
                          properties:
                            key:
                              default: ""
                              description: The entry of that Secret.
                              type: string
                            peerToPeer:
                              description: Visitors connect directly, not through the server.
                              type: boolean
                            secret:
                              default: ""
                              description: The Secret with the key, in the namespace of the route's source.
                              type: string
                            users:
                              description: The users that may visit, beside holding the key.
                              items:
                                type: string
                              type: array
                          type: object
                      type: object
                    origin:
                      description: Where agents send the traffic.
                      type: string
                    port:
                      description: The public port, or the first of a range.
                      format: int32
                      type: integer
                    portEnd:
                      description: The last public port of a range.
                      format: int32
                      type: integer
                    protocol:
                      description: How clients reach it.
                      enum:
                      - tcp
                      type: string
                    proxyProtocol:
                      description: Whether a PROXY header is sent to the origin, when that was set.
                      enum:
                      - none
                      - v2
                      type: string
                    reason:
                      description: The code of the finding that explains the state.
                      type: string
                    sources:
                      description: The objects that claim it, as Kind/namespace/name.
                      items:
                        type: string
                      type: array
                    state:
                      description: "Ready: it is being served. Held: its source is gone, and its port is kept for a while."
                      enum:
                      - Pending
                      - Ready
                      - Refused
                      - Held
                      type: string
                    until:
                      description: >-
                        When a held port is released, a port that could not be bound is tried again, or
                        a withdrawal counts as late.
                      format: date-time
                      type: string
                  required:
                  - protocol
                  - sources
                  - state
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              serverVersion:
                description: >-
                  The server's release, once it has taken the API key. From then on url, user and
                  tags cannot change.
                type: string
              summary:
                description: How many routes are ready, pending, refused and being withdrawn.
                type: string
              withdrawing:
                description: >-
                  Routes that are no longer wanted, but that a pod may still serve. They count as
                  public until they leave this list.
                items:
                  properties:
                    address:
                      description: The public address that clients connect to, with port.
                      type: string
                    hostname:
                      description: The public hostname of an https route.
                      type: string
                    idleTimeoutSeconds:
                      description: Seconds after which a silent UDP flow is forgotten, when that was set.
                      format: int32
                      type: integer
                    message:
                      description: What is wrong, and the fix.
                      type: string
                    name:
                      description: The entry name of a tcp or udp route.
                      type: string
                    options:
                      description: Its other settings.
                      properties:
                        access:
                          description: >-
                            The Access policies that a visitor must pass, in the order in which they are
                            tried.
                          items:
                            type: string
                          type: array
                        bandwidthLimit:
                          description: The most that one pod carries in a second.
                          type: string
                        dnsName:
                          description: The name that DNS gives to a public port's address.
                          type: string
                        healthCheck:
                          description: The route is served only while its origin passes this check.
                          properties:
                            path:
                              description: What is asked for over plain HTTP. Without it, a TCP connection is enough.
                              type: string
                          type: object
                        hostHeader:
                          description: The Host header that the origin is sent.
                          type: string
                        originCall:
                          description: How the origin is called, where the tunnel ends TLS.
                          properties:
                            scheme:
                              description: What the origin speaks.
                              enum:
                              - http
                              - https
                              - tcp
                              - ssh
                              - rdp
                              - smb
                              type: string
                            serverName:
                              description: >-
                                The name that its certificate must have; by default the one that it is asked
                                for.
                              type: string
                            tuning:
                              description: Timeouts and the like.
                              properties:
                                connectTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                disableChunkedEncoding:
                                  type: boolean
                                http2Origin:
                                  type: boolean
                                keepAliveConnections:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                keepAliveTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                noHappyEyeballs:
                                  type: boolean
                                tcpKeepAlive:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                tlsTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                              type: object
                            unverified:
                              description: Its certificate is not checked.
                              type: boolean
                          type: object
                        pinnedServers:
                          description: The servers that its source asked for.
                          items:
                            type: string
                          type: array
                        privateNetwork:
                          description: "Makes the route private: its port is on a private network, and only members reach it."
                          type: boolean
                        termination:
                          description: >-
                            TLS ends in a proxy that the operator runs beside the source. The route's
                            origin is that proxy.
                          properties:
                            h2c:
                              description: The upstream is sent HTTP/2.
                              type: boolean
                            issuer:
                              description: The cert-manager issuer that fills that Secret, as Kind/name.
                              type: string
                            secret:
                              default: ""
                              description: The Secret with the certificate, in the namespace of the route's source.
                              type: string
                            upstream:
                              default: ""
                              description: Where the proxy sends plain HTTP.
                              type: string
                          type: object
                        visitors:
                          description: "Makes the route private: it has no public port, and only holders of a key reach it."
                          properties:
                            key:
                              default: ""
                              description: The entry of that Secret.
                              type: string
                            peerToPeer:
                              description: Visitors connect directly, not through the server.
                              type: boolean
                            secret:
                              default: ""
                              description: The Secret with the key, in the namespace of the route's source.
                              type: string
                            users:
                              description: The users that may visit, beside holding the key.
                              items:
                                type: string
                              type: array
                          type: object
                      type: object
                    origin:
                      description: Where agents send the traffic.
                      type: string
                    port:
                      description: The public port, or the first of a range.
                      format: int32
                      type: integer
                    portEnd:
                      description: The last public port of a range.
                      format: int32
                      type: integer
                    protocol:
                      description: How clients reach it.
                      enum:
                      - tcp
                      type: string
                    proxyProtocol:
                      description: Whether a PROXY header is sent to the origin, when that was set.
                      enum:
                      - none
                      - v2
                      type: string
                    reason:
                      description: The code of the finding that explains the state.
                      type: string
                    sources:
                      description: The objects that claim it, as Kind/namespace/name.
                      items:
                        type: string
                      type: array
                    state:
                      description: "Ready: it is being served. Held: its source is gone, and its port is kept for a while."
                      enum:
                      - Pending
                      - Ready
                      - Refused
                      - Held
                      type: string
                    until:
                      description: >-
                        When a held port is released, a port that could not be bound is tried again, or
                        a withdrawal counts as late.
                      format: date-time
                      type: string
                  required:
                  - protocol
                  - sources
                  - state
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        title: HeadscaleTunnel
        type: object
        x-kubernetes-validations:
        - fieldPath: .spec.url
          message: >-
            it cannot change once the server has answered; put it back, or delete this
            resource and create it anew
          rule: "!has(oldSelf.status) || !has(oldSelf.status.serverVersion) || (has(self.spec.url) ? has(oldSelf.spec.url) && self.spec.url == oldSelf.spec.url : !has(oldSelf.spec.url))"
        - fieldPath: .spec.user
          message: >-
            it cannot change once the server has answered; put it back, or delete this
            resource and create it anew
          rule: "!has(oldSelf.status) || !has(oldSelf.status.serverVersion) || (has(self.spec.user) ? has(oldSelf.spec.user) && self.spec.user == oldSelf.spec.user : !has(oldSelf.spec.user))"
        - fieldPath: .spec.tags
          message: >-
            it cannot change once the server has answered; put it back, or delete this
            resource and create it anew
          rule: "!has(oldSelf.status) || !has(oldSelf.status.serverVersion) || (has(self.spec.tags) ? has(oldSelf.spec.tags) && self.spec.tags == oldSelf.spec.tags : !has(oldSelf.spec.tags))"
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: headscaleusers.towonel.io
spec:
  group: towonel.io
  names:
    kind: HeadscaleUser
    plural: headscaleusers
    singular: headscaleuser
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.user
      name: User
      type: string
    - jsonPath: .status.keyExpires
      name: Key expires
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          A HeadscaleUser keeps a user on a Headscale server, and a key to join as that
          user in a Secret.
        properties:
          spec:
            description: What the user should be.
            properties:
              deletionPolicy:
                description: >-
                  Whether deleting this resource expires its key and removes a user that it made,
                  or leaves both as they are. Outside the tunnel's namespace the key is always
                  expired.
                enum:
                - Delete
                - Retain
                type: string
              key:
                description: Keeps a join key in a Secret. Write {} for one with the defaults.
                properties:
                  ephemeral:
                    description: The server removes its nodes a while after they go offline.
                    type: boolean
                  lifetime:
                    description: >-
                      How long a key is valid, from 1m to 365d; 24h by default. It is replaced after
                      two thirds of that.
                    type: string
                  reusable:
                    description: >-
                      Any number of nodes may join with it. Otherwise one may, and a key that was
                      used is not renewed.
                    type: boolean
                  secretName:
                    description: >-
                      The Secret that gets the key, under "authkey"; by default this resource's name
                      with "-authkey".
                    type: string
                  tags:
                    description: >-
                      The tags that its nodes get, such as tag:ci. A tagged node belongs to its tags,
                      and not to the user.
                    items:
                      type: string
                    maxItems: 32
                    type: array
                type: object
              name:
                description: The user's name on the server; by default this resource's.
                maxLength: 253
                type: string
              tunnelRef:
                description: The HeadscaleTunnel whose server has the user.
                properties:
                  name:
                    description: Its name.
                    maxLength: 253
                    type: string
                  namespace:
                    description: Its namespace; by default this one.
                    maxLength: 63
                    type: string
                required:
                - name
                type: object
            required:
            - tunnelRef
            type: object
          status:
            default:
              observedGeneration: -1
            description: What the operator last saw and did.
            properties:
              conditions:
                description: What works and what does not, with the fix.
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              keyExpires:
                description: When the key in the Secret expires. Absent when there is none that can be used.
                format: date-time
                type: string
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
              user:
                description: The user that it keeps. While there is one, tunnelRef and name cannot change.
                type: string
            type: object
        required:
        - spec
        title: HeadscaleUser
        type: object
        x-kubernetes-validations:
        - fieldPath: .spec.tunnelRef
          message: >-
            it cannot change once the server has the user; put it back, or delete this
            resource and create it anew
          rule: "!has(oldSelf.status) || !has(oldSelf.status.user) || (has(self.spec.tunnelRef) ? has(oldSelf.spec.tunnelRef) && self.spec.tunnelRef == oldSelf.spec.tunnelRef : !has(oldSelf.spec.tunnelRef))"
        - fieldPath: .spec.name
          message: >-
            it cannot change once the server has the user; put it back, or delete this
            resource and create it anew
          rule: "!has(oldSelf.status) || !has(oldSelf.status.user) || (has(self.spec.name) ? has(oldSelf.spec.name) && self.spec.name == oldSelf.spec.name : !has(oldSelf.spec.name))"
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: octaviatunnels.towonel.io
spec:
  group: towonel.io
  names:
    categories:
    - tunnels
    kind: OctaviaTunnel
    plural: octaviatunnels
    singular: octaviatunnel
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Serving")].status
      name: Serving
      type: string
    - jsonPath: .status.mark
      name: Mark
      type: string
    - jsonPath: .status.summary
      name: Routes
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          An OctaviaTunnel gives each LoadBalancer Service of class towonel.io/octavia an
          OpenStack load balancer.
        properties:
          spec:
            description: What the tunnel should be.
            properties:
              algorithm:
                description: >-
                  How a connection's node is picked; by default SOURCE_IP_PORT on ovn, and else
                  ROUND_ROBIN.
                enum:
                - SOURCE_IP_PORT
                - SOURCE_IP
                - ROUND_ROBIN
                - LEAST_CONNECTIONS
                type: string
              caSecretRef:
                description: The Secret with the cloud's private CA. Here the key is "ca.crt" when empty.
                properties:
                  key:
                    description: The key in the Secret; "token" when empty.
                    type: string
                  name:
                    description: The Secret's name.
                    type: string
                required:
                - name
                type: object
              cloud:
                description: The entry of that file; by default its only one.
                type: string
              cloudsSecretRef:
                description: >-
                  The Secret with a clouds.yaml that holds an application credential. Here the
                  key is "clouds.yaml" when empty.
                properties:
                  key:
                    description: The key in the Secret; "token" when empty.
                    type: string
                  name:
                    description: The Secret's name.
                    type: string
                required:
                - name
                type: object
              default:
                description: >-
                  Takes the new Services of this class that name no tunnel, when several tunnels
                  would admit them.
                type: boolean
              deletionPolicy:
                description: >-
                  Whether deleting the tunnel removes all that it made, or leaves it open and
                  serving.
                enum:
                - Delete
                - Retain
                type: string
              floatingNetworkId:
                description: >-
                  The external network from which each Service gets a floating IP. Without it,
                  Services are private.
                maxLength: 253
                type: string
              mark:
                description: >-
                  Marks what this tunnel makes in the project; by default a hash of the cluster
                  and the tunnel's name. Two tunnels with one mark delete each other's load
                  balancers.
                maxLength: 63
                type: string
              memberSubnetId:
                description: The subnet on which the nodes are reached; by default vipSubnetId.
                maxLength: 253
                type: string
              policy:
                description: >-
                  What other namespaces may do with this tunnel; its own namespace may do
                  everything. When absent, the operator's --default-policy decides.
                items:
                  properties:
                    allowOrigin:
                      description: Whether their Services may have no selector, and so lead to any address.
                      type: boolean
                    namespaces:
                      description: The namespaces that the rule is for, or "*" for all.
                      items:
                        type: string
                      type: array
                    ports:
                      description: "Ports that their load balancers may have: a number, a range such as \"8000-9000\", or \"*\"."
                      items:
                        x-kubernetes-int-or-string: true
                      type: array
                  required:
                  - namespaces
                  type: object
                type: array
              provider:
                description: Octavia's provider; ovn by default.
                maxLength: 253
                type: string
              publicVip:
                description: >-
                  Says that vipSubnetId has public addresses, so that Services are public with no
                  floating IP.
                type: boolean
              region:
                description: The region; by default the entry's region_name, or the cloud's only one.
                type: string
              removeDefaultGroup:
                description: >-
                  Takes the project's default security group off each node's port that has
                  another group of yours. It is not put back.
                type: boolean
              securityGroupId:
                description: >-
                  A security group that you keep on the nodes' ports, and that gets the rules. By
                  default the operator makes and attaches one.
                type: string
              vipSubnetId:
                description: The IPv4 subnet from which each load balancer gets its own address.
                maxLength: 253
                minLength: 1
                type: string
            required:
            - cloudsSecretRef
            - vipSubnetId
            type: object
          status:
            default:
              observedGeneration: -1
            description: What the operator last saw and did.
            properties:
              agents:
                description: The agents whose pods may serve this tunnel.
                items:
                  properties:
                    generated:
                      description: Whether the operator made it.
                      type: boolean
                    name:
                      description: Their name.
                      type: string
                    namespace:
                      description: The namespace of the agent and its Deployment.
                      type: string
                  required:
                  - name
                  - namespace
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              conditions:
                description: What works and what does not, with the fix.
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              mark:
                description: >-
                  All that the tunnel makes is named or described "towonel:" and this. Once it is
                  set, the networks and the provider cannot change.
                type: string
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
              phase:
                description: Follows the Ready condition.
                enum:
                - Pending
                - Ready
                - Error
                type: string
              projectId:
                description: The project that has it all. A credential for another is refused.
                type: string
              region:
                description: The region that has it all.
                type: string
              routes:
                description: >-
                  Every route, with its origin, sources and state. The first source of a route
                  holds it against newcomers.
                items:
                  properties:
                    address:
                      description: The public address that clients connect to, with port.
                      type: string
                    hostname:
                      description: The public hostname of an https route.
                      type: string
                    idleTimeoutSeconds:
                      description: Seconds after which a silent UDP flow is forgotten, when that was set.
                      format: int32
                      type: integer
                    message:
                      description: What is wrong, and the fix.
                      type: string
                    name:
                      description: The entry name of a tcp or udp route.
                      type: string
                    options:
                      description: Its other settings.
                      properties:
                        access:
                          description: >-
                            The Access policies that a visitor must pass, in the order in which they are
                            tried.
                          items:
                            type: string
                          type: array
                        balanced:
                          description: >-
                            The port is on a load balancer of its Service's own, which sends the traffic to
                            the nodes.
                          properties:
                            healthCheckNodePort:
                              description: Where each node tells whether it has such a pod.
                              format: int32
                              type: integer
                            nodeLocal:
                              description: Only the nodes that have one of the Service's pods take it.
                              type: boolean
                            nodePort:
                              default: 0
                              description: Where each node takes the traffic.
                              format: int32
                              type: integer
                            sourceRanges:
                              description: Who may connect; anyone when empty.
                              items:
                                type: string
                              type: array
                          type: object
                        bandwidthLimit:
                          description: The most that one pod carries in a second.
                          type: string
                        dnsName:
                          description: The name that DNS gives to a public port's address.
                          type: string
                        healthCheck:
                          description: The route is served only while its origin passes this check.
                          properties:
                            path:
                              description: What is asked for over plain HTTP. Without it, a TCP connection is enough.
                              type: string
                          type: object
                        hostHeader:
                          description: The Host header that the origin is sent.
                          type: string
                        originCall:
                          description: How the origin is called, where the tunnel ends TLS.
                          properties:
                            scheme:
                              description: What the origin speaks.
                              enum:
                              - http
                              - https
                              - tcp
                              - ssh
                              - rdp
                              - smb
                              type: string
                            serverName:
                              description: >-
                                The name that its certificate must have; by default the one that it is asked
                                for.
                              type: string
                            tuning:
                              description: Timeouts and the like.
                              properties:
                                connectTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                disableChunkedEncoding:
                                  type: boolean
                                http2Origin:
                                  type: boolean
                                keepAliveConnections:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                keepAliveTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                noHappyEyeballs:
                                  type: boolean
                                tcpKeepAlive:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                tlsTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                              type: object
                            unverified:
                              description: Its certificate is not checked.
                              type: boolean
                          type: object
                        pinnedServers:
                          description: The servers that its source asked for.
                          items:
                            type: string
                          type: array
                        privateNetwork:
                          description: "Makes the route private: its port is on a private network, and only members reach it."
                          type: boolean
                        termination:
                          description: >-
                            TLS ends in a proxy that the operator runs beside the source. The route's
                            origin is that proxy.
                          properties:
                            h2c:
                              description: The upstream is sent HTTP/2.
                              type: boolean
                            issuer:
                              description: The cert-manager issuer that fills that Secret, as Kind/name.
                              type: string
                            secret:
                              default: ""
                              description: The Secret with the certificate, in the namespace of the route's source.
                              type: string
                            upstream:
                              default: ""
                              description: Where the proxy sends plain HTTP.
                              type: string
                          type: object
                        visitors:
                          description: "Makes the route private: it has no public port, and only holders of a key reach it."
                          properties:
                            key:
                              default: ""
                              description: The entry of that Secret.
                              type: string
                            peerToPeer:
                              description: Visitors connect directly, not through the server.
                              type: boolean
                            secret:
                              default: ""
                              description: The Secret with the key, in the namespace of the route's source.
                              type: string
                            users:
                              description: The users that may visit, beside holding the key.
                              items:
                                type: string
                              type: array
                          type: object
                      type: object
                    origin:
                      description: Where agents send the traffic.
                      type: string
                    port:
                      description: The public port, or the first of a range.
                      format: int32
                      type: integer
                    portEnd:
                      description: The last public port of a range.
                      format: int32
                      type: integer
                    protocol:
                      description: How clients reach it.
                      enum:
                      - tcp
                      - udp
                      type: string
                    proxyProtocol:
                      description: Whether a PROXY header is sent to the origin, when that was set.
                      enum:
                      - none
                      - v2
                      type: string
                    reason:
                      description: The code of the finding that explains the state.
                      type: string
                    sources:
                      description: The objects that claim it, as Kind/namespace/name.
                      items:
                        type: string
                      type: array
                    state:
                      description: "Ready: it is being served. Held: its source is gone, and its port is kept for a while."
                      enum:
                      - Pending
                      - Ready
                      - Refused
                      - Held
                      type: string
                    until:
                      description: >-
                        When a held port is released, a port that could not be bound is tried again, or
                        a withdrawal counts as late.
                      format: date-time
                      type: string
                  required:
                  - protocol
                  - sources
                  - state
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              summary:
                description: How many routes are ready, pending, refused and being withdrawn.
                type: string
              withdrawing:
                description: >-
                  Routes that are no longer wanted, but that a pod may still serve. They count as
                  public until they leave this list.
                items:
                  properties:
                    address:
                      description: The public address that clients connect to, with port.
                      type: string
                    hostname:
                      description: The public hostname of an https route.
                      type: string
                    idleTimeoutSeconds:
                      description: Seconds after which a silent UDP flow is forgotten, when that was set.
                      format: int32
                      type: integer
                    message:
                      description: What is wrong, and the fix.
                      type: string
                    name:
                      description: The entry name of a tcp or udp route.
                      type: string
                    options:
                      description: Its other settings.
                      properties:
                        access:
                          description: >-
                            The Access policies that a visitor must pass, in the order in which they are
                            tried.
                          items:
                            type: string
                          type: array
                        balanced:
                          description: >-
                            The port is on a load balancer of its Service's own, which sends the traffic to
                            the nodes.
                          properties:
                            healthCheckNodePort:
                              description: Where each node tells whether it has such a pod.
                              format: int32
                              type: integer
                            nodeLocal:
                              description: Only the nodes that have one of the Service's pods take it.
                              type: boolean
                            nodePort:
                              default: 0
                              description: Where each node takes the traffic.
                              format: int32
                              type: integer
                            sourceRanges:
                              description: Who may connect; anyone when empty.
                              items:
                                type: string
                              type: array
                          type: object
                        bandwidthLimit:
                          description: The most that one pod carries in a second.
                          type: string
                        dnsName:
                          description: The name that DNS gives to a public port's address.
                          type: string
                        healthCheck:
                          description: The route is served only while its origin passes this check.
                          properties:
                            path:
                              description: What is asked for over plain HTTP. Without it, a TCP connection is enough.
                              type: string
                          type: object
                        hostHeader:
                          description: The Host header that the origin is sent.
                          type: string
                        originCall:
                          description: How the origin is called, where the tunnel ends TLS.
                          properties:
                            scheme:
                              description: What the origin speaks.
                              enum:
                              - http
                              - https
                              - tcp
                              - ssh
                              - rdp
                              - smb
                              type: string
                            serverName:
                              description: >-
                                The name that its certificate must have; by default the one that it is asked
                                for.
                              type: string
                            tuning:
                              description: Timeouts and the like.
                              properties:
                                connectTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                disableChunkedEncoding:
                                  type: boolean
                                http2Origin:
                                  type: boolean
                                keepAliveConnections:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                keepAliveTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                noHappyEyeballs:
                                  type: boolean
                                tcpKeepAlive:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                                tlsTimeout:
                                  format: int32
                                  maximum: 65535.0
                                  minimum: 1.0
                                  type: integer
                              type: object
                            unverified:
                              description: Its certificate is not checked.
                              type: boolean
                          type: object
                        pinnedServers:
                          description: The servers that its source asked for.
                          items:
                            type: string
                          type: array
                        privateNetwork:
                          description: "Makes the route private: its port is on a private network, and only members reach it."
                          type: boolean
                        termination:
                          description: >-
                            TLS ends in a proxy that the operator runs beside the source. The route's
                            origin is that proxy.
                          properties:
                            h2c:
                              description: The upstream is sent HTTP/2.
                              type: boolean
                            issuer:
                              description: The cert-manager issuer that fills that Secret, as Kind/name.
                              type: string
                            secret:
                              default: ""
                              description: The Secret with the certificate, in the namespace of the route's source.
                              type: string
                            upstream:
                              default: ""
                              description: Where the proxy sends plain HTTP.
                              type: string
                          type: object
                        visitors:
                          description: "Makes the route private: it has no public port, and only holders of a key reach it."
                          properties:
                            key:
                              default: ""
                              description: The entry of that Secret.
                              type: string
                            peerToPeer:
                              description: Visitors connect directly, not through the server.
                              type: boolean
                            secret:
                              default: ""
                              description: The Secret with the key, in the namespace of the route's source.
                              type: string
                            users:
                              description: The users that may visit, beside holding the key.
                              items:
                                type: string
                              type: array
                          type: object
                      type: object
                    origin:
                      description: Where agents send the traffic.
                      type: string
                    port:
                      description: The public port, or the first of a range.
                      format: int32
                      type: integer
                    portEnd:
                      description: The last public port of a range.
                      format: int32
                      type: integer
                    protocol:
                      description: How clients reach it.
                      enum:
                      - tcp
                      - udp
                      type: string
                    proxyProtocol:
                      description: Whether a PROXY header is sent to the origin, when that was set.
                      enum:
                      - none
                      - v2
                      type: string
                    reason:
                      description: The code of the finding that explains the state.
                      type: string
                    sources:
                      description: The objects that claim it, as Kind/namespace/name.
                      items:
                        type: string
                      type: array
                    state:
                      description: "Ready: it is being served. Held: its source is gone, and its port is kept for a while."
                      enum:
                      - Pending
                      - Ready
                      - Refused
                      - Held
                      type: string
                    until:
                      description: >-
                        When a held port is released, a port that could not be bound is tried again, or
                        a withdrawal counts as late.
                      format: date-time
                      type: string
                  required:
                  - protocol
                  - sources
                  - state
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        title: OctaviaTunnel
        type: object
        x-kubernetes-validations:
        - fieldPath: .spec.vipSubnetId
          message: >-
            it cannot change once the cloud has accepted the tunnel; put it back, or delete
            this resource and create it anew
          rule: "!has(oldSelf.status) || !has(oldSelf.status.mark) || (has(self.spec.vipSubnetId) ? has(oldSelf.spec.vipSubnetId) && self.spec.vipSubnetId == oldSelf.spec.vipSubnetId : !has(oldSelf.spec.vipSubnetId))"
        - fieldPath: .spec.memberSubnetId
          message: >-
            it cannot change once the cloud has accepted the tunnel; put it back, or delete
            this resource and create it anew
          rule: "!has(oldSelf.status) || !has(oldSelf.status.mark) || (has(self.spec.memberSubnetId) ? has(oldSelf.spec.memberSubnetId) && self.spec.memberSubnetId == oldSelf.spec.memberSubnetId : !has(oldSelf.spec.memberSubnetId))"
        - fieldPath: .spec.floatingNetworkId
          message: >-
            it cannot change once the cloud has accepted the tunnel; put it back, or delete
            this resource and create it anew
          rule: "!has(oldSelf.status) || !has(oldSelf.status.mark) || (has(self.spec.floatingNetworkId) ? has(oldSelf.spec.floatingNetworkId) && self.spec.floatingNetworkId == oldSelf.spec.floatingNetworkId : !has(oldSelf.spec.floatingNetworkId))"
        - fieldPath: .spec.publicVip
          message: >-
            it cannot change once the cloud has accepted the tunnel; put it back, or delete
            this resource and create it anew
          rule: "!has(oldSelf.status) || !has(oldSelf.status.mark) || (has(self.spec.publicVip) ? has(oldSelf.spec.publicVip) && self.spec.publicVip == oldSelf.spec.publicVip : !has(oldSelf.spec.publicVip))"
        - fieldPath: .spec.provider
          message: >-
            it cannot change once the cloud has accepted the tunnel; put it back, or delete
            this resource and create it anew
          rule: "!has(oldSelf.status) || !has(oldSelf.status.mark) || (has(self.spec.provider) ? has(oldSelf.spec.provider) && self.spec.provider == oldSelf.spec.provider : !has(oldSelf.spec.provider))"
        - fieldPath: .spec.mark
          message: >-
            it cannot change once the cloud has accepted the tunnel; put it back, or delete
            this resource and create it anew
          rule: "!has(oldSelf.status) || !has(oldSelf.status.mark) || (has(self.spec.mark) ? has(oldSelf.spec.mark) && self.spec.mark == oldSelf.spec.mark : !has(oldSelf.spec.mark))"
    served: true
    storage: true
    subresources:
      status: {}
