apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: acme
spec:
  interval: 1h
  url: https://charts.example.com
