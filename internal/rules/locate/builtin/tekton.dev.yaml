# Tekton. A pipelineSpec can nest.
locations:
  - select: {group: tekton.dev, kind: Task}
    containers: spec.{steps,sidecars}[]
    placeholder: $(
  - select: {group: tekton.dev, kind: Task}
    containers: spec.stepTemplate
  - select: {group: tekton.dev, kind: [TaskRun, Pipeline, PipelineRun]}
    containers: spec.**.taskSpec.{steps,sidecars}[]
    placeholder: $(
  - select: {group: tekton.dev, kind: [TaskRun, Pipeline, PipelineRun]}
    containers: spec.**.taskSpec.stepTemplate
  - select: {group: tekton.dev, kind: StepAction}
    path: spec.image
    optional: true
    placeholder: $(
  # A task's own volumes, and those of a run's pod templates.
  - select: {group: tekton.dev, kind: [Task, TaskRun, Pipeline, PipelineRun]}
    path: {image: "spec.**.volumes[].image.reference", pullPolicy: "spec.**.volumes[].image.pullPolicy"}
    optional: true
  - select: {group: tekton.dev, kind: TaskRun}
    pullSecrets: spec.podTemplate.imagePullSecrets
