# What `kubectl get pods -o yaml` gives for deployment.yaml, cut down to what `pinfloat status` reads.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Pod
    metadata:
      name: web-5d9c7b6f48-x2kqp
      namespace: default
      labels: {app: web, pod-template-hash: 5d9c7b6f48}
      ownerReferences:
        - {apiVersion: apps/v1, kind: ReplicaSet, name: web-5d9c7b6f48, controller: true}
    spec:
      containers:
        - name: web
          image: ghcr.io/acme/web:latest
    status:
      phase: Running
      containerStatuses:
        - name: web
          imageID: ghcr.io/acme/web@sha256:cba06b5736faf67e54b07b561eae94395e774c517a7d910a54369e1263ccfbd4
          state:
            running: {startedAt: "2026-11-02T09:14:00Z"}
