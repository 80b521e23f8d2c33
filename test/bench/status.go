//go:build linux

package main

import (
	"fmt"
	"strings"
)

// runningPod takes the pod's number, its workload's, the registry, the digest that runs, and the variables.
const runningPod = `apiVersion: v1
kind: Pod
metadata:
  name: app-%[2]d-5d9c7b6f48-%[1]d
  namespace: team-%[2]d
  uid: 0b1d3c52-7c1e-4b58-9d0a-%012[1]d
  creationTimestamp: "2026-01-01T00:00:00Z"
  labels: {app.kubernetes.io/name: app-%[2]d, app.kubernetes.io/managed-by: Helm, pod-template-hash: 5d9c7b6f48}
  annotations: {checksum/config: %064[2]dx, prometheus.io/scrape: "true"}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: app-%[2]d-5d9c7b6f48, controller: true, blockOwnerDeletion: true}]
spec:
  nodeName: node-%[2]d
  containers:
    - &container
      name: app
      image: %[3]s/acme/app-%[2]d:1.2.3
      env: [%[5]s]
      ports: [{containerPort: 8080, name: http, protocol: TCP}]
      readinessProbe: {httpGet: {path: /ready, port: http, scheme: HTTP}, periodSeconds: 10, timeoutSeconds: 1}
      resources: {limits: {memory: 128Mi}, requests: {cpu: 100m, memory: 128Mi}}
      volumeMounts: [{mountPath: /var/run/secrets/kubernetes.io/serviceaccount, name: token, readOnly: true}]
    - {<<: *container, name: proxy, image: "%[3]s/acme/proxy:1"}
  tolerations: [{effect: NoExecute, key: node.kubernetes.io/not-ready, operator: Exists, tolerationSeconds: 300}]
  volumes: [{name: token, projected: {sources: [{serviceAccountToken: {expirationSeconds: 3607, path: token}}]}}]
status:
  phase: Running
  conditions:
    - &condition {type: Initialized, status: "True", lastProbeTime: null, lastTransitionTime: "2026-01-01T00:00:00Z"}
    - {<<: *condition, type: Ready}
    - {<<: *condition, type: ContainersReady}
    - {<<: *condition, type: PodScheduled}
  containerStatuses:
    - &status
      name: app
      containerID: containerd://%064[1]d
      imageID: %[3]s/acme/app-%[2]d@%[4]s
      ready: true
      restartCount: 0
      state: {running: {startedAt: "2026-01-01T00:00:00Z"}}
    - {<<: *status, name: proxy, imageID: "%[3]s/acme/proxy@%[4]s"}
`

// status times 10,000 pods of 100 workloads.
func (b *bench) status() {
	const pods, workloads = 10_000, 100
	registry := startRegistry(0, false)
	defer registry.Close()
	variables := strings.Repeat("{name: SOME_SETTING, value: of a usual length}, ", 16)
	input := b.jsonList("pods", pods, func(i int) []byte {
		return fmt.Appendf(nil, runningPod, i, i%workloads, registry.Listener.Addr(), onlyDigest, variables)
	})
	m := measure(slowRounds, job{input: input, args: []string{b.binary, "status"}})
	fmt.Println("\n| Input of status | Requests | Time | Peak memory | 40 MiB + 4 x input |\n|---|--:|--:|--:|--:|")
	fmt.Printf("| %d pods (%.0f MiB) | %d | %.0f ms | %.0f MiB | %.0f MiB |\n",
		pods, sizeMiB(input), registry.requests.Load()/slowRounds, m[0].milliseconds, m[0].peakMiB, budgetMiB(input))
}
