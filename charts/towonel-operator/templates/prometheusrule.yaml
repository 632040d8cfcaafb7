{{- with .Values.observability.metrics.prometheusRule }}
{{- if .enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "towonel.metadata" (list $ (include "towonel.fullname" $) .additionalLabels) | nindent 2 }}
spec:
  groups:
    - name: towonel-operator
      rules:
        {{- if $.Values.webhook.enabled }}
        - alert: TowonelWebhookNotInEffect
          expr: max(towonel_operator_webhook_trusted) == 0 or absent(towonel_operator_webhook_trusted)
          for: 5m
          labels:
            severity: {{ ternary "critical" "warning" (eq $.Values.webhook.failurePolicy "Fail") }}
          annotations:
            summary: No replica serves a certificate that the API server trusts.
            description: Writes that use Towonel are not being reviewed. Run `towonel-operator doctor`.
        - alert: TowonelCertificateExpiring
          expr: min by (certificate) (towonel_operator_certificate_expiry_timestamp_seconds) - time() < 36 * 3600
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: A webhook certificate expires within 36 hours.
            description: Renew the certificate that you supplied. If it is self-issued, the operator's log says why renewal fails.
        {{- end }}
        - alert: TowonelNoLeader
          expr: max(towonel_operator_leader) == 0 or absent(towonel_operator_leader)
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: No replica is reconciling.
            description: Running tunnels keep working, but no change reaches them. Check the operator's pods and log.
        - alert: TowonelLeaderIdle
          expr: >-
            (max(towonel_operator_leader) == 1 and (max(towonel_operator_tunnels) > 0 or absent(towonel_operator_tunnels)))
            unless sum(increase(towonel_operator_passes_total{outcome!="superseded"}[15m])) > 0
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: The leader makes no pass, although every tunnel gets one each five minutes.
            description: No change reaches the tunnels, and their status is out of date. See the leader's log.
        - alert: TowonelWithdrawalLate
          expr: min(towonel_operator_withdrawal_deadline_timestamp_seconds > 0) < time()
          for: 1m
          labels:
            severity: critical
          annotations:
            summary: A route was withdrawn over five minutes ago, and is still public.
            description: Run `towonel-operator doctor` for its name and the command that stops it now.
        - alert: TowonelTunnelNotServing
          expr: max(towonel_operator_tunnels_not_serving) > 0
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: A tunnel's agents are down, or cannot take its current routes.
            description: Run `towonel-operator doctor` for its name and the fix.
        - alert: TowonelRouteStuck
          expr: max(towonel_operator_stuck_routes) > 0 or max(towonel_operator_routes{state="pending"}) > 0
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: A route that the policy allows has not been served for 15 minutes.
            description: Run `towonel-operator doctor` for its name and the fix.
        - alert: TowonelTunnelNotReady
          expr: max(towonel_operator_tunnels{ready="false"}) > 0
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: A tunnel has not been ready for 15 minutes.
            description: Run `towonel-operator doctor` for its name and the fix.
        - alert: TowonelResourceNotReady
          expr: max by (kind) (towonel_operator_resources_not_ready) > 0
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: An FrpServer, FrpVisitor or HeadscaleUser has not been ready for 15 minutes.
            description: Run `towonel-operator doctor` for its name and the fix.
        - alert: TowonelConnectorsMissing
          expr: max(towonel_operator_frp_connectors{state="missing"}) > 0
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: An FrpTunnel has had fewer pods logged in than it should for 15 minutes.
            description: Its status.servers says on which server, and the pods' log says why.
        - alert: TowonelTokenExpiring
          expr: min(towonel_operator_token_expiry_timestamp_seconds > 0) - time() < 7 * 86400
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: A tunnel's token expires within 7 days.
            description: Change the tunnel's towonel.io/reissue annotation. `towonel-operator doctor` names the tunnel.
{{- end }}
{{- end }}
