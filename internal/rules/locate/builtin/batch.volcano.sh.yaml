# Volcano
locations:
  - select: {group: batch.volcano.sh, kind: Job}
    podSpec: spec.tasks[].template.spec
    runs: once
  - select: {group: batch.volcano.sh, kind: CronJob}
    podSpec: spec.jobTemplate.spec.tasks[].template.spec
