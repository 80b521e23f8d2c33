# Elastic Cloud on Kubernetes
locations:
  - select: {group: "{elasticsearch,kibana,apm,logstash,enterprisesearch,maps,beat,agent,packageregistry,autoops}.k8s.elastic.co"}
    path: spec.image
    optional: true
  - select: {group: elasticsearch.k8s.elastic.co, kind: Elasticsearch}
    podSpec: spec.nodeSets[].podTemplate.spec
    runs: always
  - select: {group: "{kibana,apm,logstash,enterprisesearch,maps,packageregistry,autoops}.k8s.elastic.co"}
    podSpec: spec.podTemplate.spec
    runs: always
  - select: {group: [beat.k8s.elastic.co, agent.k8s.elastic.co]}
    podSpec: spec.{daemonSet,deployment,statefulSet}.podTemplate.spec
    runs: always
  - select: {group: elasticsearch.k8s.elastic.co, kind: Elasticsearch}
    pullSecrets: spec.nodeSets[].podTemplate.spec.imagePullSecrets
  - select: {group: "{kibana,apm,logstash,enterprisesearch,maps,packageregistry,autoops}.k8s.elastic.co"}
    pullSecrets: spec.podTemplate.spec.imagePullSecrets
  - select: {group: [beat.k8s.elastic.co, agent.k8s.elastic.co]}
    pullSecrets: spec.{daemonSet,deployment,statefulSet}.podTemplate.spec.imagePullSecrets
  - select: {group: "{elasticsearch,kibana,apm,logstash,enterprisesearch,maps,beat,agent,packageregistry,autoops}.k8s.elastic.co"}
    version:
      path: spec.version
      of:
        - spec.image
        - spec.**.containers[name=elasticsearch].image
        - spec.**.containers[name=kibana].image
        - spec.**.containers[name=apm-server].image
        - spec.**.containers[name=logstash].image
        - spec.**.containers[name=agent].image
