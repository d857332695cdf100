{{- if .Values.autoscaling.enabled -}}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "tercet.metadata" . | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "tercet.name" . }}}
  minReplicas: {{ .Values.autoscaling.minReplicas }}
  maxReplicas: {{ .Values.autoscaling.maxReplicas }}
  metrics:
    - type: Pods
      pods:
        metric: {name: tercet_queue_items}
        target: {type: AverageValue, averageValue: {{ .Values.autoscaling.queueItems | int | quote }}}
  behavior:
    # A new pod has to load its models and collections, so one is not given up lightly.
    scaleDown: {stabilizationWindowSeconds: 600}
{{- end }}
