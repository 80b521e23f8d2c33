apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: ingest
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: ingest
  source:
    repoURL: https://git.example.com/acme/deploy.git
    targetRevision: main
    path: examples/stale-digest/chart
    plugin:
      name: pinfloat
      parameters:
        - name: policy
          array: [../pinfloat.yaml]
        - name: setString
          map: {image.tag: "0.2"}
