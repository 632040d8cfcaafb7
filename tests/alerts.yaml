# Cases for `promtool test rules`; scripts/check-alerts renders rules.yaml from the chart.
rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
  - name: all is well, and no token has an expiry
    interval: 1m
    input_series:
      - {series: 'towonel_operator_leader{instance="a"}', values: 1x30}
      - {series: 'towonel_operator_leader{instance="b"}', values: 0x30}
      - {series: 'towonel_operator_webhook_trusted{instance="a"}', values: 1x30}
      - {series: 'towonel_operator_certificate_expiry_timestamp_seconds{instance="a", certificate="serving"}', values: 200000x30}
      - {series: 'towonel_operator_tunnels{instance="a", ready="false"}', values: 0x30}
      - {series: 'towonel_operator_tunnels{instance="a", ready="true"}', values: 1x30}
      - {series: 'towonel_operator_passes_total{instance="a", outcome="ok"}', values: 1+0.2x30}
      - {series: 'towonel_operator_tunnels_not_serving{instance="a"}', values: 0x30}
      - {series: 'towonel_operator_stuck_routes{instance="a"}', values: 0x30}
      - {series: 'towonel_operator_resources_not_ready{instance="a", kind="FrpServer"}', values: 0x30}
      - {series: 'towonel_operator_frp_connectors{instance="a", state="logged_in"}', values: 2x30}
      - {series: 'towonel_operator_frp_connectors{instance="a", state="missing"}', values: 0x30}
      - {series: 'towonel_operator_routes{instance="a", state="refused"}', values: 5x30}
      - {series: 'towonel_operator_withdrawal_deadline_timestamp_seconds{instance="a"}', values: 0x18 1400x5}
      - {series: 'towonel_operator_token_expiry_timestamp_seconds{instance="a"}', values: 0x30}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 20m, exp_samples: []}

  - name: everything is wrong
    interval: 1m
    input_series:
      - {series: 'towonel_operator_leader{instance="a"}', values: 1x30}
      - {series: 'towonel_operator_webhook_trusted{instance="a"}', values: 0x30}
      - {series: 'towonel_operator_certificate_expiry_timestamp_seconds{instance="a", certificate="serving"}', values: 86400x30}
      - {series: 'towonel_operator_tunnels{instance="a", ready="false"}', values: 1x30}
      - {series: 'towonel_operator_token_expiry_timestamp_seconds{instance="a"}', values: 86400x30}
      - {series: 'towonel_operator_tunnels_not_serving{instance="a"}', values: 1x30}
      - {series: 'towonel_operator_stuck_routes{instance="a"}', values: 1x30}
      - {series: 'towonel_operator_resources_not_ready{instance="a", kind="FrpServer"}', values: 1x30}
      - {series: 'towonel_operator_frp_connectors{instance="a", state="missing"}', values: 1x30}
      - {series: 'towonel_operator_withdrawal_deadline_timestamp_seconds{instance="a"}', values: 300x30}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TowonelWebhookNotInEffect"}', value: 1}
          - {labels: '{alertname="TowonelCertificateExpiring"}', value: 1}
          - {labels: '{alertname="TowonelTunnelNotReady"}', value: 1}
          - {labels: '{alertname="TowonelTokenExpiring"}', value: 1}
          - {labels: '{alertname="TowonelResourceNotReady"}', value: 1}
          - {labels: '{alertname="TowonelConnectorsMissing"}', value: 1}
          - {labels: '{alertname="TowonelLeaderIdle"}', value: 1}
          - {labels: '{alertname="TowonelWithdrawalLate"}', value: 1}
          - {labels: '{alertname="TowonelTunnelNotServing"}', value: 1}
          - {labels: '{alertname="TowonelRouteStuck"}', value: 1}

  - name: the leader only ever starts over, and a route stays pending
    interval: 1m
    input_series:
      - {series: 'towonel_operator_leader{instance="a"}', values: 1x30}
      - {series: 'towonel_operator_webhook_trusted{instance="a"}', values: 1x30}
      - {series: 'towonel_operator_tunnels{instance="a", ready="true"}', values: 1x30}
      - {series: 'towonel_operator_passes_total{instance="a", outcome="ok"}', values: 7x30}
      - {series: 'towonel_operator_passes_total{instance="a", outcome="superseded"}', values: 0+200x30}
      - {series: 'towonel_operator_stuck_routes{instance="a"}', values: 0x30}
      - {series: 'towonel_operator_routes{instance="a", state="pending"}', values: 1x30}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TowonelLeaderIdle"}', value: 1}
          - {labels: '{alertname="TowonelRouteStuck"}', value: 1}

  - name: the leader never gets a plan
    interval: 1m
    input_series:
      - {series: 'towonel_operator_leader{instance="a"}', values: 1x30}
      - {series: 'towonel_operator_webhook_trusted{instance="a"}', values: 1x30}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TowonelLeaderIdle"}', value: 1}

  - name: no replica runs
    interval: 1m
    input_series: []
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TowonelWebhookNotInEffect"}', value: 1}
          - {labels: '{alertname="TowonelNoLeader"}', value: 1}
