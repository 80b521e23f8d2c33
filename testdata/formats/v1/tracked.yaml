# More keys of pinfloat.dev/v1. Later releases must keep reading this file as it is.
lockFile: tracked.lock
images:
  - {match: ghcr.io/acme/web, track: patch}
  - {match: ghcr.io/acme/api, track: minor, mode: float}
  - {match: ghcr.io/acme/tool, track: major, mode: keep}
  - {match: ghcr.io/acme/db, track: ">=1.4, <1.7"}
  - {match: ghcr.io/acme/provider, track: {pattern: 'main-(\d+)-[0-9a-f]+'}}
  - {match: ghcr.io/acme/old, track: off, chartDigest: replace}
  - {match: "*", mode: pin, chartDigest: keep}
checks: {chart-digest: warn}
