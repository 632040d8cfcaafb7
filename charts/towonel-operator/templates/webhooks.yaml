{{- if .Values.webhook.enabled }}
{{- $entries := .Files.Get "files/webhooks.yaml" | fromYaml }}
{{- $user := printf "system:serviceaccount:%s:%s" .Release.Namespace (include "towonel.serviceAccount" .) }}
{{- $notUs := dict "name" "not-the-operator" "expression" (print "request.userInfo.username != " (toJson $user)) }}
{{- range $phase, $kind := dict "validate" "ValidatingWebhookConfiguration" "mutate" "MutatingWebhookConfiguration" }}
{{- /* No caBundle, not even an empty one: the operator writes it, and an upgrade must leave it alone. */}}
{{- $service := dict "name" (include "towonel.fullname" $) "namespace" $.Release.Namespace "port" 443 "path" (print "/" $phase) }}
{{- range $entry := get $entries $phase }}
{{- $_ := set $entry "clientConfig" (dict "service" $service) }}
{{- $_ := set $entry "failurePolicy" ($entry.failurePolicy | default $.Values.webhook.failurePolicy) }}
{{- $_ := set $entry "matchConditions" (append $entry.matchConditions $notUs) }}
{{- with $.Values.webhook.namespaceSelector }}
{{- $_ := set $entry "namespaceSelector" . }}
{{- end }}
{{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: towonel-operator
  {{- /* AKS would add to the selector, and the next upgrade would conflict with it. */}}
  {{- $exempt := ternary dict (dict "admissions.enforcer/disabled" "true") (empty $.Values.webhook.namespaceSelector) }}
  {{- include "towonel.marks" (list $ dict $exempt) | nindent 2 }}
webhooks:
  {{- get $entries $phase | toYaml | nindent 2 }}
{{- end }}
{{- end }}
