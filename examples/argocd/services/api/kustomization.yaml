resources: [deployment.yaml]
