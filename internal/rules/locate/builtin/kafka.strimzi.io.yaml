# Strimzi. KafkaConnect's spec.build.output.image is pushed, not pulled.
locations:
  - select: {group: kafka.strimzi.io, kind: Kafka}
    path: spec.{kafka,cruiseControl,kafkaExporter,zookeeper,jmxTrans}.image
    optional: true
  - select: {group: kafka.strimzi.io, kind: Kafka}
    path: spec.entityOperator.{topicOperator,userOperator}.image
    optional: true
  - select: {group: kafka.strimzi.io, kind: Kafka}
    path: spec.kafka.brokerRackInitImage
    optional: true
  - select: {group: kafka.strimzi.io, kind: Kafka}
    path: spec.{cruiseControl,entityOperator}.tlsSidecar.image
    optional: true
  - select: {group: kafka.strimzi.io, kind: Kafka}
    path:
      image: spec.{kafka,cruiseControl,kafkaExporter,entityOperator}.template.pod.volumes[].image.reference
      pullPolicy: spec.{kafka,cruiseControl,kafkaExporter,entityOperator}.template.pod.volumes[].image.pullPolicy
    optional: true
  - select: {group: kafka.strimzi.io, kind: [KafkaConnect, KafkaMirrorMaker2, KafkaBridge]}
    path: spec.{image,clientRackInitImage}
    optional: true
  - select: {group: kafka.strimzi.io, kind: [KafkaConnect, KafkaMirrorMaker2, KafkaBridge, KafkaNodePool]}
    path:
      image: spec.template.pod.volumes[].image.reference
      pullPolicy: spec.template.pod.volumes[].image.pullPolicy
    optional: true
  - select: {group: kafka.strimzi.io, kind: KafkaConnect}
    path:
      image: spec.plugins[].artifacts[].reference
      pullPolicy: spec.plugins[].artifacts[].pullPolicy
    optional: true
  - select: {group: kafka.strimzi.io, kind: Kafka}
    pullSecrets: spec.{kafka,cruiseControl,kafkaExporter,entityOperator,zookeeper,jmxTrans}.template.pod.imagePullSecrets
  - select: {group: kafka.strimzi.io, kind: [KafkaConnect, KafkaMirrorMaker2, KafkaBridge, KafkaNodePool]}
    pullSecrets: spec.template.pod.imagePullSecrets
  - select: {group: kafka.strimzi.io, kind: Kafka}
    version: {path: spec.kafka.version, of: spec.kafka.image}
  - select: {group: kafka.strimzi.io, kind: [KafkaConnect, KafkaMirrorMaker2]}
    version: {path: spec.version, of: spec.image}
