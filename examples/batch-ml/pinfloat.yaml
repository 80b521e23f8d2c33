# The built-in image-valid check already requires the image repository to be set.
jobs:
  - select: {name: train}
    ttlSecondsAfterFinished: 1d

require:
  - id: namespace
    path: metadata.namespace
    message: set the namespace value

  - id: service-account
    select: {kind: Job}
    path: spec.template.spec.serviceAccountName
    equals: trainer
    message: the cloud role is bound to this name
    mustMatch: true

  - id: only-jobs
    expr: "!(object.kind in ['Pod', 'Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'ReplicationController', 'CronJob'])"
    message: this chart may run only Jobs, since nothing else frees its nodes

  - id: data-mounted
    select: {kind: Job}
    # Covers /data/x and --flag=/data/x.
    expr: |
      object.spec.template.spec.containers.all(c,
        c.?args.orValue([]).map(arg, arg.substring(arg.startsWith('-') ? arg.indexOf('=') + 1 : 0)).all(path,
          !path.startsWith('/data/') ||
          c.?volumeMounts.orValue([]).exists(m,
            (path + '/').startsWith(m.mountPath.endsWith('/') ? m.mountPath : m.mountPath + '/'))))
    message: each /data/ argument must lie under a volume mount

  - id: monitor-rbac
    select: {kind: PodMonitor}
    expr: |
      ['Role', 'RoleBinding'].all(kind, objects.exists(o,
        o.kind == kind && o.metadata.?namespace == object.metadata.?namespace))
    message: Prometheus needs a Role and a RoleBinding in the PodMonitor's namespace
