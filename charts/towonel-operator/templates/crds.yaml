{{- /* Templates, not a crds/ folder, so that `helm upgrade` updates them. */}}
{{- if .Values.crds.install }}
{{- range .Files.Get "files/crds.yaml" | splitList "\n---\n" }}
{{- $crd := fromYaml . }}
{{- if $crd }}
{{- if $.Values.crds.keep }}
{{- $_ := merge $crd.metadata (dict "annotations" (dict "helm.sh/resource-policy" "keep")) }}
{{- end }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
{{- end }}
