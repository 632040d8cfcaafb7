{{- $name := include "towonel.fullname" . -}}
{{- $certificateSecret := include "towonel.certificateSecret" . -}}
{{- $hub := .Values.towonel -}}
{{- if and $hub.caBundle $hub.caConfigMap.name }}
{{- fail "set towonel.caBundle or towonel.caConfigMap.name, not both" }}
{{- end }}
{{- $hubCA := ternary (dict "name" (print $name "-hub-ca") "key" "ca.crt") $hub.caConfigMap (not (empty $hub.caBundle)) -}}
{{- $annotations := deepCopy .Values.podAnnotations -}}
{{- with $hub.caBundle }}
{{- $_ := set $annotations "checksum/hub-ca" (sha256sum .) -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "towonel.metadata" (list $ $hubCA.name) | nindent 2 }}
data:
  ca.crt: {{ quote . }}
---
{{ end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "towonel.metadata" (list . $name) | nindent 2 }}
spec:
  replicas: {{ include "towonel.replicas" . }}
  # Gives kube-proxy time to route to a new pod, so `helm --wait` returns with admission in effect.
  minReadySeconds: 3
  revisionHistoryLimit: 3
  strategy:
    type: RollingUpdate
    rollingUpdate:
      {{- /* A second pod may not fit on the node's ports, or must not run beside the first. */}}
      {{- $surge := and .Values.leaderElection.enabled (not .Values.hostNetwork) }}
      maxSurge: {{ ternary 1 0 $surge }}
      maxUnavailable: {{ ternary 0 1 $surge }}
  selector:
    matchLabels:
      {{- include "towonel.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "towonel.selector" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with $annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "towonel.serviceAccount" . | quote }}
      automountServiceAccountToken: true
      enableServiceLinks: false
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "towonel.selector" $ | nindent 14 }}
        {{- end }}
        {{- end }}
      containers:
        - name: main
          image: {{ print .Values.image.repository ":" (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            {{- /* The kubelet would otherwise expand $(TOWONEL_API_KEY) inside a value. */}}
            {{- include "towonel.args" . | replace "$" "$$" | nindent 12 }}
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: POD_IPS
              valueFrom:
                fieldRef:
                  fieldPath: status.podIPs
            {{- with .Values.credentials.existingSecret }}
            - name: TOWONEL_API_KEY
              valueFrom:
                secretKeyRef:
                  name: {{ quote . }}
                  key: {{ quote $.Values.credentials.tokenKey }}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            {{- range $port, $number := .Values.ports }}
            {{- if or (ne $port "webhook") $.Values.webhook.enabled }}
            - name: {{ $port }}
              containerPort: {{ $number }}
              protocol: TCP
            {{- end }}
            {{- end }}
          livenessProbe:
            httpGet:
              path: /healthz
              port: health
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: health
            periodSeconds: 2
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
      {{- if or $certificateSecret $hubCA.name }}
          volumeMounts:
            {{- if $certificateSecret }}
            - name: webhook-certificate
              mountPath: /etc/towonel/webhook
              readOnly: true
            {{- end }}
            {{- if $hubCA.name }}
            - name: hub-ca
              mountPath: /etc/towonel/hub
              readOnly: true
            {{- end }}
      volumes:
        {{- with $certificateSecret }}
        - name: webhook-certificate
          secret:
            secretName: {{ quote . }}
        {{- end }}
        {{- if $hubCA.name }}
        - name: hub-ca
          configMap:
            name: {{ quote $hubCA.name }}
            items:
              - key: {{ quote $hubCA.key }}
                path: ca.crt
        {{- end }}
      {{- end }}
