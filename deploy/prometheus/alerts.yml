groups:
  - name: tercet
    rules:
      - alert: TercetFellBackToCpu
        expr: tercet_fallback_active == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} runs its GPU's work on the CPU ({{ $labels.reason }}). Run `tercet doctor` there."

      - alert: TercetIsNotReal
        expr: max by (job, instance, implementation) (tercet_implementation_info{implementation!="real"}) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} serves {{ $labels.implementation }} results. Start it with --require-real."

      - alert: TercetModelNotLoaded
        expr: tercet_model_loaded == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot load {{ $labels.model }}. Its /status gives the reason."

      - alert: TercetDeviceMemoryNearlyFull
        expr: tercet_device_memory_bytes{kind="allocated"} / ignoring (kind) tercet_device_memory_bytes{kind="total"} > 0.9
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has taken {{ $value | humanizePercentage }} of {{ $labels.device }}. More collections would be searched on the CPU."

      - alert: TercetQueueGrowing
        expr: min_over_time(tercet_queue_items[5m]) > 1000 and deriv(tercet_queue_items[10m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.operation }} queue of {{ $labels.instance }} keeps growing. Add replicas."

      # A client's own mistakes, and its cancellations, do not count.
      - alert: TercetErrorRate
        expr: >-
          sum by (job, instance) (rate(tercet_requests_total{code=~"UNAVAILABLE|INTERNAL|UNKNOWN|DATA_LOSS|DEADLINE_EXCEEDED|RESOURCE_EXHAUSTED"}[5m]))
          / sum by (job, instance) (rate(tercet_requests_total[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the calls to {{ $labels.instance }} fail."
