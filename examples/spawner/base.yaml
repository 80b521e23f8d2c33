locations:
  - select: {kind: Deployment, container: api}
    env: {repository: INGESTOR_IMAGE_REPOSITORY, tag: INGESTOR_IMAGE_TAG, digest: INGESTOR_IMAGE_DIGEST}

images:
  - match: ghcr.io/acme/ingestor
    tag: "0.3"
    mustMatch: true
