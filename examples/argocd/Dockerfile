# Build from the repository's root:
#   docker build -f examples/argocd/Dockerfile -t registry.example.com/pinfloat-argocd:1 .

# Use the Argo CD version that you run, so that Helm is its own.
ARG ARGOCD_IMAGE=quay.io/argoproj/argocd:v3.2.12
FROM ${ARGOCD_IMAGE} AS argocd

FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY internal internal
COPY pkg pkg
RUN CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' -o /pinfloat ./cmd/pinfloat

FROM alpine:3.22
# A kustomization's remote bases are fetched with git.
RUN apk add --no-cache ca-certificates git
COPY --from=argocd /usr/local/bin/helm /usr/local/bin/
COPY --from=build /pinfloat /usr/local/bin/pinfloat
COPY examples/argocd/plugin.yaml /home/argocd/cmp-server/config/plugin.yaml
# Helm writes its cache under HOME, and only /tmp is writable.
ENV HOME=/tmp
USER 999
