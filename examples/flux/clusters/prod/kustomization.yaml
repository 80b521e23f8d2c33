resources: [flux-system, apps.yaml]
