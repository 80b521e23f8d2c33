# Written by pinfloat overlay. Do not edit this folder; run that command again.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- "../prod"
patches:
- target: {kind: Deployment, name: web}
  patch: |
   - {op: test, path: run pinfloat overlay again for Deployment web/spec/template/spec/containers/0/name, value: web}
   - {op: test, path: run pinfloat overlay again for Deployment web/spec/template/spec/containers/0/image, value: "ghcr.io/acme/web:1.4"}
   - {op: test, path: run pinfloat overlay again for Deployment web/spec/template/spec/initContainers, value: null}
   - {op: test, path: run pinfloat overlay again for Deployment web/spec/template/spec/containers/-1/name, value: web}
   - {op: replace, path: /spec/template/spec/containers/0/image, value: "ghcr.io/acme/web:1.4@sha256:6754af9632a2745e85c293e5aac0863370d9bd3330b9938c00cadfd215227d77"}
   - {op: add, path: /spec/template/spec/containers/0/imagePullPolicy, value: IfNotPresent}
- target: {kind: Job, name: warm-cache}
  patch: |
   - {op: test, path: run pinfloat overlay again for Job warm-cache/spec/completions, value: null}
   - {op: test, path: run pinfloat overlay again for Job warm-cache/spec/parallelism, value: null}
   - {op: test, path: run pinfloat overlay again for Job warm-cache/spec/template/spec/initContainers, value: null}
   - {op: test, path: run pinfloat overlay again for Job warm-cache/spec/template/spec/containers/0/name, value: warm}
   - {op: test, path: run pinfloat overlay again for Job warm-cache/spec/template/spec/containers/-1/name, value: warm}
   - {op: add, path: /spec/completions, value: 1}
   - {op: add, path: /spec/parallelism, value: 1}
