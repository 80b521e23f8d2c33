# VictoriaMetrics. ** reaches a cluster's components, and the zones of a distributed one.
locations:
  - select: &runsPods
      group: operator.victoriametrics.com
      kind: ["V[MLT]{Agent,Single,Cluster,Distributed}", VLogs, VMAlert, VMAlertmanager, VMAnomaly, VMAuth]
    path: {repository: spec.**.image.repository, tag: spec.**.image.tag, pullPolicy: spec.**.image.pullPolicy}
    optional: true
  - select: *runsPods
    path: spec.**.{configReloaderImage,configReloaderImageTag}
    optional: true
  - select: *runsPods
    containers: spec.**.{containers,initContainers}[]
  - select: *runsPods
    path: {image: "spec.**.volumes[].image.reference", pullPolicy: "spec.**.volumes[].image.pullPolicy"}
    optional: true
  - select:
      group: operator.victoriametrics.com
      kind: ["V[MLT]{Agent,Single,Cluster}", VLogs, VMAlert, VMAlertmanager, VMAnomaly, VMAuth]
    pullSecrets: spec.imagePullSecrets
  # Each part of a distributed one has a spec. So has a cluster's load balancer.
  - select: *runsPods
    pullSecrets: spec.**.{vmauth,vmagent,vlagent,vmsingle,vlsingle,vmcluster,vlcluster,requestsLoadBalancer}.spec.imagePullSecrets
  - select: *runsPods
    pullSecrets: spec.**.{vmselect,vminsert,vmstorage,vlselect,vlinsert,vlstorage,select,insert,storage}.imagePullSecrets
