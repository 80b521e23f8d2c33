# Volcano
locations:
  - select: {group: batch.volcano.sh, kind: Job}
    podSpec: spec.tasks[].template.spec
    runs: once
