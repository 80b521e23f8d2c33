{{- if .Values.dashboard }}
apiVersion: apps/v1
kind: Deployment
metadata: {name: dashboard, namespace: {{ .Values.namespace }}}
spec:
  selector:
    matchLabels: {app: dashboard}
  template:
    metadata:
      labels: {app: dashboard}
    spec:
      containers:
        - {name: dashboard, image: "ghcr.io/acme/dashboard:1"}
{{- end }}
