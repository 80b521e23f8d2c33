# Kubeflow
locations:
  - select: {group: kubeflow.org, kind: [PyTorchJob, TFJob, XGBoostJob, PaddleJob, JAXJob, MPIJob]}
    podSpec: spec.{pytorchReplicaSpecs,tfReplicaSpecs,xgbReplicaSpecs,paddleReplicaSpecs,jaxReplicaSpecs,mpiReplicaSpecs}.*.template.spec
    runs: once
  - select: {group: trainer.kubeflow.org, kind: TrainJob}
    path: spec.trainer.image
    optional: true
  - select: {group: trainer.kubeflow.org, kind: [TrainingRuntime, ClusterTrainingRuntime]}
    podSpec: spec.template.spec.replicatedJobs[].template.spec.template.spec
    runs: once
