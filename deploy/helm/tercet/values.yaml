image:
  # Where you have pushed the Dockerfile's images.
  repository: tercet
  # By default VERSION-cuda, or VERSION-cpu.
  tag: ""
  pullSecrets: []

# With it, a pod asks for one GPU, and does not start on anything less than a real one.
gpu: true
runtimeClassName: ""

# The first is the default. Pin each revision, so that all replicas give the same vectors.
models:
  - sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41
modelCache:
  # With none, each new pod downloads its models. For several nodes it must be ReadWriteMany.
  existingClaim: ""
  # A Secret with the key `token`, for private or gated models.
  tokenSecret: ""

store:
  # A Secret whose key `url` is postgresql://... With none, the store is SQLite, for one replica.
  postgresqlSecret: ""
  size: 10Gi
  storageClassName: ""

# The server follows changes to these Secrets, with no restart.
tls:
  # Of type kubernetes.io/tls, as cert-manager makes. It serves gRPC and OpenAI's routes.
  secret: ""
  # A Secret whose key `ca.crt` must have signed each client's certificate.
  clientCaSecret: ""
  # The port of the probes and the metrics too. See serviceMonitor.tlsConfig.
  metrics: false
# A Secret whose key `keys` has one API key a line.
apiKeysSecret: ""

replicas: 1
autoscaling:
  # It needs an adapter that offers each pod's sum of tercet_queue_items as a custom metric.
  enabled: false
  minReplicas: 2
  maxReplicas: 8
  queueItems: 500

serviceMonitor:
  enabled: false
  labels: {}
  # How Prometheus checks the certificate, with tls.metrics.
  tlsConfig: {}

# OpenAI's routes, on port 8080.
openai: false
maxConnectionAgeSeconds: 120
# A pod that is told to stop goes on taking calls for the delay, and then gives open ones the drain.
drainDelaySeconds: 10
drainSeconds: 60
extraArgs: []
extraEnv: []

resources:
  requests: {cpu: "2", memory: 4Gi}
  limits: {memory: 8Gi}
nodeSelector: {}
tolerations: []
affinity: {}
