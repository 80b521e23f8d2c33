# The folder is the output of pinfloat overlay, so this app needs no plugin.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: web
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: prod
  source:
    repoURL: https://git.example.com/acme/deploy.git
    targetRevision: main
    path: examples/kustomize/overlay
