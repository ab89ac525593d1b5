{{- with .Values.trino.catalogs }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $.Release.Name }}-trino-catalogs
  namespace: {{ $.Values.trino.namespace | default $.Release.Namespace | quote }}
  labels:
    {{- include "granary.labels" $ | nindent 4 }}
data:
  {{- range $name, $catalog := . }}
  {{- $host := printf "%s.%s.svc" $catalog.warehouse ($catalog.namespace | default $.Release.Namespace) }}
  {{- $folder := printf "/etc/granary/%s" $name }}
  {{ $name }}.properties: |
    connector.name=granary
    {{- if dig "tls" true $catalog }}
    granary.url=https://{{ $host }}:8443
    granary.ca-file={{ $folder }}/ca.crt
    {{- else }}
    granary.url=http://{{ $host }}:8080
    {{- end }}
    granary.user={{ $catalog.user }}
    granary.password-file={{ $folder }}/password
  {{- end }}
{{- end }}
