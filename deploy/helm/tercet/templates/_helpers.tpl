{{- define "tercet.name" -}}
{{ contains "tercet" .Release.Name | ternary .Release.Name (printf "%s-tercet" .Release.Name) | trunc 54 | trimSuffix "-" }}
{{- end }}

{{- define "tercet.labels" -}}
app.kubernetes.io/name: tercet
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "tercet.metadata" -}}
name: {{ include "tercet.name" . }}
labels:
  {{- include "tercet.labels" . | nindent 2 }}
{{- end }}

{{- define "tercet.ports" -}}
- {name: grpc, port: 50051, appProtocol: {{ if .Values.tls.secret }}tls{{ else }}grpc{{ end }}}
{{- if .Values.openai }}
- {name: openai, port: 8080}
{{- end }}
{{- end }}
