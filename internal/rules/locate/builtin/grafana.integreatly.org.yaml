# Grafana Operator
locations:
  - select: {group: grafana.integreatly.org, kind: Grafana}
    podSpec: spec.deployment.spec.template.spec
    runs: always
