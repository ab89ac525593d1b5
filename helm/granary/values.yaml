# The operator's image, with which warehouses also start unless they name their own.
image:
  name: localhost/granary
  tag: dev
imagePullSecrets: []

# The namespaces to watch, or none for all. With any, the operator gets no cluster-wide rights.
namespaces: []

# One leads, and the others stand by.
replicas: 1

resources:
  requests: {cpu: 50m, memory: 384Mi}
  limits: {memory: 384Mi}
nodeSelector: {}
tolerations: []

monitoring:
  # These two need the Prometheus operator's CRDs.
  serviceMonitor: false
  alerts: false
  # An alert fires when the last good backup is older.
  maxBackupAgeHours: 26
  # A ConfigMap for Grafana's sidecar.
  dashboard: false
  # Added to all three, for Prometheus' selectors.
  labels: {}

trino:
  # Catalog files for Trino, in the ConfigMap RELEASE-trino-catalogs. For example:
  #   sales: {warehouse: sales, namespace: shop, user: trino, tls: true}
  catalogs: {}
  # Trino's namespace, if it is not the release's.
  namespace: ""
