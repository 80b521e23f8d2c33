# Knative's image cache
locations:
  - select: {group: caching.internal.knative.dev, kind: Image}
    path: spec.image
    optional: true
  - select: {group: caching.internal.knative.dev, kind: Image}
    pullSecrets: spec.imagePullSecrets
