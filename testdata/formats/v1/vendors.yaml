# More keys of pinfloat.dev/v1. Later releases must keep reading this file as it is.
signatures:
  - match: "ghcr.io/vendor/**"
    key: cosign.pub
    repository: ghcr.io/vendor/signatures
    attestation: https://slsa.dev/provenance/v1
