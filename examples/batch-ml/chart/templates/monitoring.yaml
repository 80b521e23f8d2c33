{{- if .Values.podMonitor }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: train, namespace: {{ .Values.namespace }}}
spec:
  selector:
    matchLabels: {app: train}
{{- if .Values.metricsRBAC }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: scrape, namespace: {{ .Values.namespace }}}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: scrape, namespace: {{ .Values.namespace }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: scrape}
subjects:
  - {kind: ServiceAccount, name: prometheus, namespace: monitoring}
{{- end }}
{{- end }}
