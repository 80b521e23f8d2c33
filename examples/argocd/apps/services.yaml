# Each folder under services is an app. They share the policy and the lock file at the top.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: services
  namespace: argocd
spec:
  goTemplate: true
  generators:
    - git:
        repoURL: https://git.example.com/acme/deploy.git
        revision: main
        directories: [{path: services/*}]
  template:
    metadata:
      name: "{{ .path.basename }}"
    spec:
      project: default
      destination:
        server: https://kubernetes.default.svc
        namespace: "{{ .path.basename }}"
      source:
        repoURL: https://git.example.com/acme/deploy.git
        targetRevision: main
        path: "{{ .path.path }}"
        plugin:
          name: pinfloat
          parameters:
            - {name: policy, array: [/pinfloat.yaml]}
