namespace: prod
resources: [../base]
