# JobSet
locations:
  - select: {group: jobset.x-k8s.io, kind: JobSet}
    podSpec: spec.replicatedJobs[].template.spec.template.spec
    runs: once
