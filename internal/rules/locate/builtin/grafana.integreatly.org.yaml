# Grafana Operator
locations:
  - select: {group: grafana.integreatly.org, kind: Grafana}
    podSpec: spec.deployment.spec.template.spec
    runs: always
  - select: {group: grafana.integreatly.org, kind: Grafana}
    version: {path: spec.version, of: "spec.deployment.spec.template.spec.containers[name=grafana].image"}
