# For --enforce. No team's layer can exempt a workload from these, or turn them off.
allowedRegistries: [ghcr.io/acme]
guard: true
require:
  - id: guarded
    select: {group: apps, kind: [Deployment, StatefulSet, DaemonSet]}
    expr: object.metadata.?labels['pinfloat.dev/guard'].orValue('') == 'enabled'
    message: the guard must stay on
