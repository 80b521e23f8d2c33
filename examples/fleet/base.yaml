images:
  - {match: ghcr.io/acme/web, track: patch, mustMatch: true}
