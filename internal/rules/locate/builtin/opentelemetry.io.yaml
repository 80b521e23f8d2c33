# OpenTelemetry Operator
locations:
  - select: {group: opentelemetry.io, kind: [OpenTelemetryCollector, TargetAllocator, OpAMPBridge]}
    path: {image: spec.image, pullPolicy: spec.imagePullPolicy}
    optional: true
  - select: {group: opentelemetry.io, kind: [OpenTelemetryCollector, TargetAllocator, OpAMPBridge]}
    path: {image: "spec.volumes[].image.reference", pullPolicy: "spec.volumes[].image.pullPolicy"}
    optional: true
  - select: {group: opentelemetry.io, kind: [OpenTelemetryCollector, TargetAllocator]}
    containers: spec.{initContainers,additionalContainers}[]
  - select: {group: opentelemetry.io, kind: OpenTelemetryCollector}
    path: spec.targetAllocator.image
    optional: true
  - select: {group: opentelemetry.io, kind: Instrumentation}
    path:
      image: spec.{java,nodejs,python,dotnet,go,apacheHttpd,nginx}.image
      pullPolicy: spec.imagePullPolicy
    optional: true
  - select: {group: opentelemetry.io, kind: Instrumentation}
    path: {image: "spec.java.extensions[].image", pullPolicy: spec.imagePullPolicy}
    optional: true
