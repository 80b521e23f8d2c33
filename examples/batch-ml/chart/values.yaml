image:
  # Left unset, the image renders as ":cpu-latest".
  repository: ""
  tag: cpu-latest
namespace: ml
serviceAccountName: trainer
dataMountPath: /data/sets
args: [--input=/data/sets/train, /data/sets/labels.csv]
podMonitor: false
metricsRBAC: true
dashboard: false
