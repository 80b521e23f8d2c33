# The keys for a cool-down, and for builds that must not run.
apiVersion: pinfloat.dev/v1
kind: Policy
images:
  - {match: ghcr.io/acme/web, track: patch, minAge: 3d}
  - {match: ghcr.io/acme/api, mode: pin, minAge: off}
deny:
  - {match: "ghcr.io/acme/web:1.4.3", reason: it leaks memory}
  - {digest: "sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", reason: a stranger pushed it}
checks: {tag-repushed: error, tag-outside-track: warn, image-denied: error, generate-paths: error}
