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
  - select: {group: serving.kserve.io, kind: InferenceService}
    pullSecrets: spec.{predictor,explainer}.imagePullSecrets
  # KServe adds -gpu or a runtimeVersion to a runtime's tag.
  - select: {group: serving.kserve.io, kind: [ServingRuntime, ClusterServingRuntime]}
    podSpec: spec
    changesTag: true
  - select: {group: serving.kserve.io, kind: [ServingRuntime, ClusterServingRuntime]}
    podSpec: spec.workerSpec
    changesTag: true
  - select: {group: serving.kserve.io, kind: ClusterStorageContainer}
    containers: spec.container
  # ** reaches prefill, the scheduler and its tokenizer.
  - select: {group: serving.kserve.io, kind: [LLMInferenceService, LLMInferenceServiceConfig]}
    podSpec: spec.**.{template,worker}
    placeholder: "{{"
  # KServe puts runtimeVersion in place of the tag.
  - select: {group: serving.kserve.io, kind: InferenceService}
    version: {path: spec.predictor.*.runtimeVersion, of: spec.predictor.*.image}
  - select: {group: serving.kserve.io, kind: InferenceService}
    version: {path: spec.explainer.art.runtimeVersion, of: spec.explainer.art.image}
