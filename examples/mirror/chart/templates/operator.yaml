apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
    spec:
      containers:
        - name: operator
          image: quay.io/acme/operator:1.0
          args: [--reloader=quay.io/acme/reloader:0.9, --cache=redis:6379]
          env:
            - {name: BACKUP_IMAGE, value: "acme/backup:3"}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  config.yaml: |
    cacheImage: redis:7
    docs: https://quay.io/repository/acme/operator
---
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata:
  name: {{ .Release.Name }}
spec:
  image: quay.io/prometheus/prometheus:v3.1.0
