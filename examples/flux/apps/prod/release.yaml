apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop
spec:
  interval: 10m
  chart:
    spec:
      chart: shop
      version: 0.1.0
      sourceRef: {kind: HelmRepository, name: acme}
