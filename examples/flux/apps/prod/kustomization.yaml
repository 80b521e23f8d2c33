namespace: shop
resources: [repository.yaml, release.yaml]
