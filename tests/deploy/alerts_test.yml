# Instance a has each trouble, and instance b is just short of it.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m

tests:
  - interval: 1m
    input_series:
      - {series: 'tercet_fallback_active{instance="a",reason="no_driver"}', values: 1x30}
      - {series: 'tercet_fallback_active{instance="b",reason="none"}', values: 0x30}
      - {series: 'tercet_implementation_info{instance="a",operation="embed",implementation="mock"}', values: 1x30}
      - {series: 'tercet_implementation_info{instance="a",operation="parse",implementation="simulated"}', values: 1x30}
      - {series: 'tercet_implementation_info{instance="b",operation="embed",implementation="real"}', values: 1x30}
      - {series: 'tercet_device_memory_bytes{instance="a",device="cuda:0",kind="allocated"}', values: 95x30}
      - {series: 'tercet_device_memory_bytes{instance="a",device="cuda:0",kind="total"}', values: 100x30}
      - {series: 'tercet_device_memory_bytes{instance="b",device="cuda:0",kind="allocated"}', values: 89x30}
      - {series: 'tercet_device_memory_bytes{instance="b",device="cuda:0",kind="total"}', values: 100x30}
      - {series: 'tercet_device_memory_bytes{instance="b",device="cpu",kind="allocated"}', values: 999x30}
      - {series: 'tercet_model_loaded{instance="a",model="m"}', values: 0x30}
      - {series: 'tercet_model_loaded{instance="b",model="m"}', values: 0x17 1x12}
      - {series: 'tercet_queue_items{instance="a",operation="embed"}', values: 2000+100x30}
      - {series: 'tercet_queue_items{instance="b",operation="embed"}', values: 9000-100x30}
      - {series: 'tercet_requests_total{instance="a",code="OK"}', values: 0+90x30}
      - {series: 'tercet_requests_total{instance="a",code="UNAVAILABLE"}', values: 0+10x30}
      - {series: 'tercet_requests_total{instance="b",code="INVALID_ARGUMENT"}', values: 0+96x30}
      - {series: 'tercet_requests_total{instance="b",code="INTERNAL"}', values: 0+4x30}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 4m, exp_samples: []}
    alert_rule_test:
      - alertname: TercetFellBackToCpu
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: a, reason: no_driver, severity: warning}
            exp_annotations: {summary: "a runs its GPU's work on the CPU (no_driver). Run `tercet doctor` there."}
      - alertname: TercetIsNotReal
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: a, implementation: mock, severity: critical}
            exp_annotations: {summary: a serves mock results. Start it with --require-real.}
          - exp_labels: {instance: a, implementation: simulated, severity: critical}
            exp_annotations: {summary: a serves simulated results. Start it with --require-real.}
      - alertname: TercetModelNotLoaded
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: a, model: m, severity: critical}
            exp_annotations: {summary: a cannot load m. Its /status gives the reason.}
      - alertname: TercetDeviceMemoryNearlyFull
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: a, device: "cuda:0", severity: warning}
            exp_annotations: {summary: "a has taken 95% of cuda:0. More collections would be searched on the CPU."}
      - alertname: TercetQueueGrowing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: a, operation: embed, severity: warning}
            exp_annotations: {summary: The embed queue of a keeps growing. Add replicas.}
      - alertname: TercetErrorRate
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations: {summary: 10% of the calls to a fail.}
