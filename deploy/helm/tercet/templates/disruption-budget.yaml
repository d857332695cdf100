apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "tercet.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "tercet.labels" . | nindent 6 }}
