# Prometheus Operator. The containers patch the operator's own, so may have no image.
locations:
  - select: {group: monitoring.coreos.com, kind: [Prometheus, PrometheusAgent, Alertmanager, ThanosRuler]}
    podSpec: spec
  - select: {group: monitoring.coreos.com, kind: [Prometheus, PrometheusAgent, Alertmanager, ThanosRuler]}
    path: {image: spec.image, pullPolicy: spec.imagePullPolicy}
    optional: true
  - select: {group: monitoring.coreos.com, kind: [Prometheus, Alertmanager]}
    path:
      repository: spec.baseImage
      tag: spec.tag
      digest: spec.sha
      pullPolicy: spec.imagePullPolicy
    optional: true
    bareDigest: true
  - select: {group: monitoring.coreos.com, kind: Prometheus}
    path: spec.thanos.image
    optional: true
  - select: {group: monitoring.coreos.com, kind: Prometheus}
    path: {repository: spec.thanos.baseImage, tag: spec.thanos.tag, digest: spec.thanos.sha}
    optional: true
    bareDigest: true
  - select: {group: monitoring.coreos.com, kind: [Prometheus, PrometheusAgent, Alertmanager, ThanosRuler]}
    pullSecrets: spec.imagePullSecrets
  - select: {group: monitoring.coreos.com, kind: [Prometheus, PrometheusAgent, Alertmanager, ThanosRuler]}
    version:
      path: spec.version
      of:
        - spec.{image,baseImage}
        - spec.containers[name=prometheus].image
        - spec.containers[name=alertmanager].image
        - spec.containers[name=thanos-ruler].image
  - select: {group: monitoring.coreos.com, kind: Prometheus}
    version: {path: spec.thanos.version, of: ["spec.thanos.{image,baseImage}", "spec.containers[name=thanos-sidecar].image"]}
