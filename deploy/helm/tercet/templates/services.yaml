apiVersion: v1
kind: Service
metadata:
  {{- include "tercet.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "tercet.labels" . | nindent 4 }}
  ports:
    {{- include "tercet.ports" . | nindent 4 }}
---
# Its name has an address for each pod, among which a gRPC client takes turns.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "tercet.name" . }}-headless
  labels:
    {{- include "tercet.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector:
    {{- include "tercet.labels" . | nindent 4 }}
  ports:
    {{- include "tercet.ports" . | nindent 4 }}
    - {name: metrics, port: 9464}
