locations:
  # Argo Rollouts
  - select: {group: argoproj.io, kind: Rollout}
    podSpec: spec.template.spec
    runs: always
  - select: {group: argoproj.io, kind: Experiment}
    podSpec: spec.templates[].template.spec
    runs: once
  - select: {group: argoproj.io, kind: [AnalysisTemplate, ClusterAnalysisTemplate, AnalysisRun]}
    podSpec: spec.metrics[].provider.job.spec.template.spec
    runs: once
    placeholder: "{{"

  # Argo Workflows. ** also reaches a CronWorkflow's workflowSpec.
  - select: {group: argoproj.io, kind: [Workflow, WorkflowTemplate, ClusterWorkflowTemplate, CronWorkflow]}
    containers: spec.**.templates[].{container,script}
    placeholder: "{{"
  - select: {group: argoproj.io, kind: [Workflow, WorkflowTemplate, ClusterWorkflowTemplate, CronWorkflow]}
    containers: spec.**.templates[].{initContainers,sidecars}[]
  - select: {group: argoproj.io, kind: [Workflow, WorkflowTemplate, ClusterWorkflowTemplate, CronWorkflow]}
    containers: spec.**.{templateDefaults,inline}.{container,script}
  - select: {group: argoproj.io, kind: [Workflow, WorkflowTemplate, ClusterWorkflowTemplate, CronWorkflow]}
    containers: spec.**.{templateDefaults,inline}.{initContainers,sidecars}[]
  - select: {group: argoproj.io, kind: [Workflow, WorkflowTemplate, ClusterWorkflowTemplate, CronWorkflow]}
    containers: spec.**.containerSet.containers[]
  - select: {group: argoproj.io, kind: [Workflow, WorkflowTemplate, ClusterWorkflowTemplate, CronWorkflow]}
    path: {image: "spec.**.volumes[].image.reference", pullPolicy: "spec.**.volumes[].image.pullPolicy"}
    optional: true
  - select: {group: argoproj.io, kind: [Workflow, WorkflowTemplate, ClusterWorkflowTemplate]}
    pullSecrets: spec.imagePullSecrets
  - select: {group: argoproj.io, kind: CronWorkflow}
    pullSecrets: spec.workflowSpec.imagePullSecrets
