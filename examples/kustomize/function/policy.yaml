apiVersion: pinfloat.dev/v1
kind: Policy
metadata:
  name: pinfloat
  annotations:
    config.kubernetes.io/function: |
      exec: {path: pinfloat}
images:
  - match: ghcr.io/acme/web
    digest: sha256:6754af9632a2745e85c293e5aac0863370d9bd3330b9938c00cadfd215227d77
    mustMatch: true
