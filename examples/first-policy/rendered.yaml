apiVersion: apps/v1
kind: Deployment
metadata:
  name: ingest
spec:
  selector:
    matchLabels: {app: ingest}
  template:
    metadata:
      labels: {app: ingest}
    spec:
      containers:
        - name: ingestor
          image: "ghcr.io/acme/ingestor:0.3@sha256:cba06b5736faf67e54b07b561eae94395e774c517a7d910a54369e1263ccfbd4"
          imagePullPolicy: IfNotPresent  # comments and quoting survive
---
apiVersion: batch/v1
kind: Job
metadata:
  name: report-weekly
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: report, image: "busybox:1.37"}
