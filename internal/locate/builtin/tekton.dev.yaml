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
