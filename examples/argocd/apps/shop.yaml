# The chart comes from a repository. The folder in Git has its values, policy and lock file.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  source:
    repoURL: https://git.example.com/acme/deploy.git
    targetRevision: main
    path: remote-chart
    plugin:
      name: pinfloat
      parameters:
        - {name: repoURL, string: "https://charts.example.com"}
        - {name: chart, string: shop}
        - {name: version, string: 0.1.0}
