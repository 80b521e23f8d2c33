# RabbitMQ
locations:
  - select: {group: rabbitmq.com, kind: RabbitmqCluster}
    path: spec.image
    optional: true
  - select: {group: rabbitmq.com, kind: RabbitmqCluster}
    podSpec: spec.override.statefulSet.spec.template.spec
    runs: always
  - select: {group: rabbitmq.com, kind: RabbitmqCluster}
    path: spec.secretBackend.vault.defaultUserUpdaterImage
    optional: true
  - select: {group: rabbitmq.com, kind: RabbitmqCluster}
    pullSecrets: spec.imagePullSecrets
