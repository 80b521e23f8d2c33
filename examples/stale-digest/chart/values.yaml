image:
  repository: ghcr.io/acme/ingestor
  tag: "0.3"
  # Pinned once and never bumped. It comes back whenever values are reset.
  digest: sha256:cba06b5736faf67e54b07b561eae94395e774c517a7d910a54369e1263ccfbd4
