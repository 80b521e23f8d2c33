namespace: prod
resources: [../base]
transformers: [policy.yaml]
