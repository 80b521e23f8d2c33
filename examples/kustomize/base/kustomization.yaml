resources: [deployment.yaml, job.yaml]
