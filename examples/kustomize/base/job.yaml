apiVersion: batch/v1
kind: Job
metadata:
  name: warm-cache
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: warm
          image: curlimages/curl:8.10.1
