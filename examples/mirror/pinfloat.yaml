mirrors:
  - {from: docker.io, to: mirror.acme.example/hub}
  - {from: quay.io, to: mirror.acme.example/quay}
