# Custom resources, in the format of a policy's locations. A pull policy is named
# only where the kind's schema has one. Every path is optional: where it is
# absent, the operator supplies the image.
locations:
  # Prometheus Operator. The containers patch the operator's own, so may have no image.
  - select: {group: monitoring.coreos.com, kind: [Prometheus, PrometheusAgent, Alertmanager, ThanosRuler]}
    podSpec: spec
  - select: {group: monitoring.coreos.com, kind: [Prometheus, PrometheusAgent, Alertmanager, ThanosRuler]}
    path: {image: spec.image, pullPolicy: spec.imagePullPolicy}
    optional: true
  - select: {group: monitoring.coreos.com, kind: [Prometheus, Alertmanager]}
    path:
      repository: spec.baseImage
      tag: spec.tag
      digest: spec.sha
      pullPolicy: spec.imagePullPolicy
    optional: true
    bareDigest: true
  - select: {group: monitoring.coreos.com, kind: Prometheus}
    path: spec.thanos.image
    optional: true
  - select: {group: monitoring.coreos.com, kind: Prometheus}
    path: {repository: spec.thanos.baseImage, tag: spec.thanos.tag, digest: spec.thanos.sha}
    optional: true
    bareDigest: true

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

  # Tekton. A pipelineSpec can nest.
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

  # Knative
  - select: {group: serving.knative.dev, kind: [Service, Configuration]}
    podSpec: spec.template.spec
    runs: always

  # KEDA
  - select: {group: keda.sh, kind: ScaledJob}
    podSpec: spec.jobTargetRef.template.spec

  # Strimzi. KafkaConnect's spec.build.output.image is pushed, not pulled.
  - select: {group: kafka.strimzi.io, kind: Kafka}
    path: spec.{kafka,cruiseControl,kafkaExporter,zookeeper,jmxTrans}.image
    optional: true
  - select: {group: kafka.strimzi.io, kind: Kafka}
    path: spec.entityOperator.{topicOperator,userOperator}.image
    optional: true
  - select: {group: kafka.strimzi.io, kind: Kafka}
    path: spec.kafka.brokerRackInitImage
    optional: true
  - select: {group: kafka.strimzi.io, kind: Kafka}
    path: spec.{cruiseControl,entityOperator}.tlsSidecar.image
    optional: true
  - select: {group: kafka.strimzi.io, kind: Kafka}
    path:
      image: spec.{kafka,cruiseControl,kafkaExporter,entityOperator}.template.pod.volumes[].image.reference
      pullPolicy: spec.{kafka,cruiseControl,kafkaExporter,entityOperator}.template.pod.volumes[].image.pullPolicy
    optional: true
  - select: {group: kafka.strimzi.io, kind: [KafkaConnect, KafkaMirrorMaker2, KafkaBridge]}
    path: spec.{image,clientRackInitImage}
    optional: true
  - select: {group: kafka.strimzi.io, kind: [KafkaConnect, KafkaMirrorMaker2, KafkaBridge, KafkaNodePool]}
    path:
      image: spec.template.pod.volumes[].image.reference
      pullPolicy: spec.template.pod.volumes[].image.pullPolicy
    optional: true
  - select: {group: kafka.strimzi.io, kind: KafkaConnect}
    path:
      image: spec.plugins[].artifacts[].reference
      pullPolicy: spec.plugins[].artifacts[].pullPolicy
    optional: true

  # CloudNativePG
  - select: {group: postgresql.cnpg.io, kind: Cluster}
    path: {image: spec.imageName, pullPolicy: spec.imagePullPolicy}
    optional: true
    needsVersion: true
  - select: {group: postgresql.cnpg.io, kind: Cluster}
    path:
      image: spec.postgresql.extensions[].image.reference
      pullPolicy: spec.postgresql.extensions[].image.pullPolicy
    optional: true
  - select: {group: postgresql.cnpg.io, kind: [ImageCatalog, ClusterImageCatalog]}
    path: spec.{images,componentImages}[].image
    optional: true
  - select: {group: postgresql.cnpg.io, kind: [ImageCatalog, ClusterImageCatalog]}
    path:
      image: spec.images[].extensions[].image.reference
      pullPolicy: spec.images[].extensions[].image.pullPolicy
    optional: true
  - select: {group: postgresql.cnpg.io, kind: Pooler}
    podSpec: spec.template.spec
    runs: always
  - select: {group: postgresql.cnpg.io, kind: Pooler}
    path: spec.pgbouncer.image
    optional: true

  # Elastic Cloud on Kubernetes
  - select: {group: "{elasticsearch,kibana,apm,logstash,enterprisesearch,maps,beat,agent}.k8s.elastic.co"}
    path: spec.image
    optional: true
  - select: {group: elasticsearch.k8s.elastic.co, kind: Elasticsearch}
    podSpec: spec.nodeSets[].podTemplate.spec
    runs: always
  - select: {group: "{kibana,apm,logstash,enterprisesearch,maps}.k8s.elastic.co"}
    podSpec: spec.podTemplate.spec
    runs: always
  - select: {group: [beat.k8s.elastic.co, agent.k8s.elastic.co]}
    podSpec: spec.{daemonSet,deployment,statefulSet}.podTemplate.spec
    runs: always

  # Kubeflow
  - select: {group: kubeflow.org, kind: [PyTorchJob, TFJob, XGBoostJob, PaddleJob, JAXJob, MPIJob]}
    podSpec: spec.{pytorchReplicaSpecs,tfReplicaSpecs,xgbReplicaSpecs,paddleReplicaSpecs,jaxReplicaSpecs,mpiReplicaSpecs}.*.template.spec
    runs: once
  - select: {group: trainer.kubeflow.org, kind: TrainJob}
    path: spec.trainer.image
    optional: true
  - select: {group: trainer.kubeflow.org, kind: [TrainingRuntime, ClusterTrainingRuntime]}
    podSpec: spec.template.spec.replicatedJobs[].template.spec.template.spec
    runs: once

  # KubeRay. ** reaches rayClusterSpec, rayClusterConfig and jobTemplate.
  - select: {group: ray.io, kind: [RayCluster, RayService]}
    podSpec: spec.**.headGroupSpec.template.spec
    runs: always
  - select: {group: ray.io, kind: [RayCluster, RayService]}
    podSpec: spec.**.workerGroupSpecs[].template.spec
    runs: always
  - select: {group: ray.io, kind: [RayJob, RayCronJob]}
    podSpec: spec.**.headGroupSpec.template.spec
    runs: once
  - select: {group: ray.io, kind: [RayJob, RayCronJob]}
    podSpec: spec.**.workerGroupSpecs[].template.spec
    runs: once
  - select: {group: ray.io, kind: [RayJob, RayCronJob]}
    podSpec: spec.**.submitterPodTemplate.spec
    runs: once
  - select: {group: ray.io, kind: [RayCluster, RayService, RayJob, RayCronJob]}
    containers: spec.**.autoscalerOptions
  - select: {group: ray.io, kind: [RayCluster, RayService, RayJob, RayCronJob]}
    containers: spec.**.historyServerOptions.collectorOptions

  # Spark Operator. The driver and executor take the application's pull policy.
  - select: {group: sparkoperator.k8s.io, kind: SparkApplication}
    path: {image: spec.image, pullPolicy: spec.imagePullPolicy}
    optional: true
  - select: {group: sparkoperator.k8s.io, kind: SparkApplication}
    path: {image: "spec.{driver,executor}.image", pullPolicy: spec.imagePullPolicy}
    optional: true
  - select: {group: sparkoperator.k8s.io, kind: SparkApplication}
    containers: spec.{driver,executor}.{sidecars,initContainers}[]
  - select: {group: sparkoperator.k8s.io, kind: SparkApplication}
    podSpec: spec.{driver,executor}.template.spec
    runs: once
  - select: {group: sparkoperator.k8s.io, kind: ScheduledSparkApplication}
    path: {image: spec.template.image, pullPolicy: spec.template.imagePullPolicy}
    optional: true
  - select: {group: sparkoperator.k8s.io, kind: ScheduledSparkApplication}
    path: {image: "spec.template.{driver,executor}.image", pullPolicy: spec.template.imagePullPolicy}
    optional: true
  - select: {group: sparkoperator.k8s.io, kind: ScheduledSparkApplication}
    containers: spec.template.{driver,executor}.{sidecars,initContainers}[]
  - select: {group: sparkoperator.k8s.io, kind: ScheduledSparkApplication}
    podSpec: spec.template.{driver,executor}.template.spec
    runs: once

  # JobSet and Volcano
  - select: {group: jobset.x-k8s.io, kind: JobSet}
    podSpec: spec.replicatedJobs[].template.spec.template.spec
    runs: once
  - select: {group: batch.volcano.sh, kind: Job}
    podSpec: spec.tasks[].template.spec
    runs: once

  # OpenShift
  - select: {group: apps.openshift.io, kind: DeploymentConfig}
    podSpec: spec.template.spec
    runs: always
  - select: {group: apps.openshift.io, kind: DeploymentConfig}
    path: spec.strategy.customParams.image
    optional: true

  # OpenTelemetry Operator
  - select: {group: opentelemetry.io, kind: [OpenTelemetryCollector, TargetAllocator, OpAMPBridge]}
    path: {image: spec.image, pullPolicy: spec.imagePullPolicy}
    optional: true
  - select: {group: opentelemetry.io, kind: [OpenTelemetryCollector, TargetAllocator, OpAMPBridge]}
    path: {image: "spec.volumes[].image.reference", pullPolicy: "spec.volumes[].image.pullPolicy"}
    optional: true
  - select: {group: opentelemetry.io, kind: [OpenTelemetryCollector, TargetAllocator]}
    containers: spec.{initContainers,additionalContainers}[]
  - select: {group: opentelemetry.io, kind: OpenTelemetryCollector}
    path: spec.targetAllocator.image
    optional: true
  - select: {group: opentelemetry.io, kind: Instrumentation}
    path:
      image: spec.{java,nodejs,python,dotnet,go,apacheHttpd,nginx}.image
      pullPolicy: spec.imagePullPolicy
    optional: true
  - select: {group: opentelemetry.io, kind: Instrumentation}
    path: {image: "spec.java.extensions[].image", pullPolicy: spec.imagePullPolicy}
    optional: true

  # Crossplane
  - select: {group: pkg.crossplane.io, kind: [Provider, Function, Configuration]}
    path: {image: spec.package, pullPolicy: spec.packagePullPolicy}
    optional: true
  - select: {group: pkg.crossplane.io, kind: DeploymentRuntimeConfig}
    podSpec: spec.deploymentTemplate.spec.template.spec
    runs: always
  - select: {group: pkg.crossplane.io, kind: ControllerConfig}
    path: {image: spec.image, pullPolicy: spec.imagePullPolicy}
    optional: true

  # KServe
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

  # OpenKruise
  - select: {group: apps.kruise.io, kind: [CloneSet, StatefulSet, DaemonSet]}
    podSpec: spec.template.spec
    runs: always
  - select: {group: apps.kruise.io, kind: BroadcastJob}
    podSpec: spec.template.spec
    runs: once
  - select: {group: apps.kruise.io, kind: AdvancedCronJob}
    podSpec: spec.template.{jobTemplate,broadcastJobTemplate}.spec.template.spec
  - select: {group: apps.kruise.io, kind: SidecarSet}
    podSpec: spec
  - select: {group: apps.kruise.io, kind: SidecarSet}
    path:
      image: spec.{containers,initContainers}[].upgradeStrategy.hotUpgradeEmptyImage
      pullPolicy: spec.{containers,initContainers}[].imagePullPolicy
    optional: true
  - select: {group: apps.kruise.io, kind: ImagePullJob}
    path: {image: spec.image, pullPolicy: spec.imagePullPolicy}
    optional: true
  - select: {group: apps.kruise.io, kind: ImageListPullJob}
    path: {image: "spec.images[]", pullPolicy: spec.imagePullPolicy}
    optional: true
  - select: {group: apps.kruise.io, kind: UnitedDeployment}
    podSpec: spec.template.*.spec.template.spec
    runs: always

  # VictoriaMetrics
  - select: {group: operator.victoriametrics.com, kind: VMAgent}
    path: {repository: spec.image.repository, tag: spec.image.tag, pullPolicy: spec.image.pullPolicy}
    optional: true

  # NVIDIA GPU Operator. Components nest, as driver.manager does.
  - select: {group: nvidia.com, kind: ClusterPolicy}
    path:
      repository: spec.**.repository
      image: spec.**.image
      tag: spec.**.version
      pullPolicy: spec.**.imagePullPolicy
    optional: true

  # Rook
  - select: {group: ceph.rook.io, kind: CephCluster}
    path: {image: spec.cephVersion.image, pullPolicy: spec.cephVersion.imagePullPolicy}
    optional: true

  # RabbitMQ
  - select: {group: rabbitmq.com, kind: RabbitmqCluster}
    path: spec.image
    optional: true
  - select: {group: rabbitmq.com, kind: RabbitmqCluster}
    podSpec: spec.override.statefulSet.spec.template.spec
    runs: always

  # Zalando Postgres Operator
  - select: {group: acid.zalan.do, kind: postgresql}
    path: spec.dockerImage
    optional: true
  - select: {group: acid.zalan.do, kind: postgresql}
    path: spec.connectionPooler.dockerImage
    optional: true

  # Grafana
  - select: {group: grafana.integreatly.org, kind: Grafana}
    podSpec: spec.deployment.spec.template.spec
    runs: always
  - select: {group: monitoring.grafana.com, kind: GrafanaAgent}
    path: spec.{image,configReloaderImage}
    optional: true
  - select: {group: monitoring.grafana.com, kind: GrafanaAgent}
    containers: spec.{containers,initContainers}[]
