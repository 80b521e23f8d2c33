# KEDA
locations:
  - select: {group: keda.sh, kind: ScaledJob}
    podSpec: spec.jobTargetRef.template.spec
