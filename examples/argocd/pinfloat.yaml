images:
  - {match: ghcr.io/acme/**, mode: pin}
