locations:
  - select: {kind: Database}
    version: {path: spec.version, of: [spec.image, "spec.members[].image"]}
  - {text: 'data["runner.toml"]', holds: [alpine]}
