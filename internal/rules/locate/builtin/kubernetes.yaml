# Kubernetes' own workloads
locations:
  - {select: {group: "", kind: Pod}, podSpec: spec, runs: once}
  - {select: {group: "", kind: PodTemplate}, podSpec: template.spec}
  - {select: {group: "", kind: ReplicationController}, podSpec: spec.template.spec, runs: always}
  - select: {group: [apps, extensions], kind: [Deployment, StatefulSet, DaemonSet, ReplicaSet]}
    podSpec: spec.template.spec
    runs: always
  - {select: {group: batch, kind: Job}, podSpec: spec.template.spec, runs: once}
  - {select: {group: batch, kind: CronJob}, podSpec: spec.jobTemplate.spec.template.spec}
