# KServe
locations:
  - select: {group: serving.kserve.io, kind: InferenceService}
    podSpec: spec.{predictor,transformer,explainer}
  - select: {group: serving.kserve.io, kind: InferenceService}
    podSpec: spec.predictor.workerSpec
  - select: {group: serving.kserve.io, kind: InferenceService}
    containers: spec.predictor.{model,sklearn,xgboost,lightgbm,tensorflow,pytorch,triton,onnx,pmml,paddle,huggingface}
  - select: {group: serving.kserve.io, kind: InferenceService}
    containers: spec.explainer.art
  - select: {group: serving.kserve.io, kind: [ServingRuntime, ClusterServingRuntime]}
    podSpec: spec
  - select: {group: serving.kserve.io, kind: [ServingRuntime, ClusterServingRuntime]}
    podSpec: spec.workerSpec
  - select: {group: serving.kserve.io, kind: ClusterStorageContainer}
    containers: spec.container
