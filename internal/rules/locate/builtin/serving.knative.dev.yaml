# Knative
locations:
  - select: {group: serving.knative.dev, kind: [Service, Configuration]}
    podSpec: spec.template.spec
    runs: always
