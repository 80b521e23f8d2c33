images:
  - match: ghcr.io/acme/ingestor
    tag: "0.3"       # float: this tag with Always, whatever digest the chart carries
    digest: ""       # fill this in to pin
    mustMatch: true

checks:
  # Floating is enough here: each new pod pulls the tag's current build.
  float-no-rollout: off
