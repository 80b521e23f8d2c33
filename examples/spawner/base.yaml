images:
  - match: ghcr.io/acme/ingestor
    tag: "0.3"
    mustMatch: true
