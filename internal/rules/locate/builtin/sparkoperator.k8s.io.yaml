# Spark Operator. The driver and executor take the application's pull policy.
locations:
  - select: {group: sparkoperator.k8s.io, kind: SparkApplication}
    path: {image: spec.image, pullPolicy: spec.imagePullPolicy}
    optional: true
  - select: {group: sparkoperator.k8s.io, kind: SparkApplication}
    path: {image: "spec.{driver,executor}.image", pullPolicy: spec.imagePullPolicy}
    optional: true
  - select: {group: sparkoperator.k8s.io, kind: SparkApplication}
    containers: spec.{driver,executor}.{sidecars,initContainers}[]
  - select: {group: sparkoperator.k8s.io, kind: SparkApplication}
    podSpec: spec.{driver,executor}.template.spec
    runs: once
  - select: {group: sparkoperator.k8s.io, kind: ScheduledSparkApplication}
    path: {image: spec.template.image, pullPolicy: spec.template.imagePullPolicy}
    optional: true
  - select: {group: sparkoperator.k8s.io, kind: ScheduledSparkApplication}
    path: {image: "spec.template.{driver,executor}.image", pullPolicy: spec.template.imagePullPolicy}
    optional: true
  - select: {group: sparkoperator.k8s.io, kind: ScheduledSparkApplication}
    containers: spec.template.{driver,executor}.{sidecars,initContainers}[]
  - select: {group: sparkoperator.k8s.io, kind: ScheduledSparkApplication}
    podSpec: spec.template.{driver,executor}.template.spec
    runs: once
  - select: {group: sparkoperator.k8s.io, kind: [SparkApplication, ScheduledSparkApplication]}
    path: {image: "spec.**.volumes[].image.reference", pullPolicy: "spec.**.volumes[].image.pullPolicy"}
    optional: true
  - select: {group: sparkoperator.k8s.io, kind: SparkApplication}
    pullSecretNames: spec.imagePullSecrets
  - select: {group: sparkoperator.k8s.io, kind: ScheduledSparkApplication}
    pullSecretNames: spec.template.imagePullSecrets
  - select: {group: sparkoperator.k8s.io, kind: SparkConnect}
    path: spec.image
    optional: true
  - select: {group: sparkoperator.k8s.io, kind: SparkConnect}
    podSpec: spec.{server,executor}.template.spec
  - select: {group: sparkoperator.k8s.io, kind: [SparkApplication, SparkConnect]}
    version: {path: spec.sparkVersion, of: [spec.image, spec.driver.image]}
  - select: {group: sparkoperator.k8s.io, kind: ScheduledSparkApplication}
    version: {path: spec.template.sparkVersion, of: [spec.template.image, spec.template.driver.image]}
