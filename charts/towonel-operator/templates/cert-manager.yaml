{{- $certificate := .Values.webhook.certificate -}}
{{- if and .Values.webhook.enabled (eq $certificate.source "cert-manager") -}}
{{- $name := include "towonel.fullname" . -}}
{{- $ca := print $name "-webhook-ca" -}}
{{- if not $certificate.issuerRef }}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "towonel.metadata" (list . (print $name "-self-signed")) | nindent 2 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "towonel.metadata" (list . $ca) | nindent 2 }}
spec:
  isCA: true
  commonName: towonel-operator webhook CA
  secretName: {{ $ca }}
  duration: 43800h0m0s
  privateKey:
    algorithm: ECDSA
  issuerRef:
    name: {{ $name }}-self-signed
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "towonel.metadata" (list . $ca) | nindent 2 }}
spec:
  ca:
    secretName: {{ $ca }}
---
{{- end }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "towonel.metadata" (list . (print $name "-webhook")) | nindent 2 }}
spec:
  secretName: {{ include "towonel.certificateSecret" . }}
  dnsNames:
    - {{ $name }}.{{ .Release.Namespace }}.svc
  usages: [digital signature, server auth]
  privateKey:
    algorithm: ECDSA
    rotationPolicy: Always
  issuerRef:
    {{- $certificate.issuerRef | default (dict "name" $ca) | toYaml | nindent 4 }}
{{- end }}
