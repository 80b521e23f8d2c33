# This is the one app that you apply by hand. It deploys the others.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: root
  namespace: argocd
spec:
  project: default
  destination:
    server: https://kubernetes.default.svc
    namespace: argocd
  source:
    repoURL: https://git.example.com/acme/deploy.git
    targetRevision: main
    path: apps
