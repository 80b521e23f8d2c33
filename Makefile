FUZZTIME ?= 2m
TESTFLAGS ?=
TAGS := compat,corpus,e2e,node
ARCHES := amd64 arm64
OUT := bin
IMAGE :=
VERSION :=

.PHONY: build install demo test lint corpus compat e2e node argocd fuzz bench image dist clean

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' -o bin/pinfloat ./cmd/pinfloat

install:
	go install ./cmd/pinfloat

demo: build
	@echo '== Before: the chart renders an old pinned digest, and a Job that would stay for ever'
	@cat examples/first-policy/rendered.yaml
	@echo; echo '== The policy'
	@cat examples/first-policy/pinfloat.yaml
	@echo; echo '== After'
	@bin/pinfloat --policy examples/first-policy/pinfloat.yaml < examples/first-policy/rendered.yaml

test:
	go test $(TESTFLAGS) ./...

# The cache holds absolute paths, so with one that another checkout filled, the exclusions by path would not match.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/golangci-lint-cache
lint:
	@unformatted=$$(gofmt -l cmd internal pkg scripts test) && test -z "$$unformatted" || { echo "run gofmt on: $$unformatted"; exit 1; }
	go mod tidy -diff
	go vet -tags $(TAGS) ./...
	cd test/argocd && go vet ./...
	lint=$$(scripts/tool golangci-lint) && "$$lint" run --build-tags $(TAGS) ./... && cd test/argocd && "$$lint" run ./...
	lint=$$(scripts/tool actionlint) && "$$lint" && "$$lint" examples/pull-request.yaml examples/*/update-images.yaml
	goreleaser=$$(scripts/tool goreleaser) && "$$goreleaser" check

# PINFLOAT_CORPUS lists .tar.gz files of rendered charts, separated by colons. PINFLOAT_TAGS names a file of real tags.
corpus:
	go test -count=1 -v -tags corpus ./test/corpus
	go test -count=1 -timeout 30m -tags compat -run Corpus ./test/compat

# It builds the last release from this repository's history.
compat:
	go test -count=1 -timeout 30m -tags compat -skip Corpus ./test/compat

e2e:
	go test -count=1 -v -timeout 30m -tags e2e ./test/e2e

# It needs root on Linux. With RECORD=1 it also writes testdata/node again.
node:
	@test "$$(uname) $$(id -u)" = 'Linux 0' || { echo 'make node needs root on Linux, since it runs a kubelet; make test needs neither'; exit 1; }
	go test -count=1 -v -timeout 30m -tags e2e,node -run '^TestOnARealNode$$' ./test/e2e $(if $(RECORD),-record)

argocd:
	cd test/argocd && go test -count=1 -v -timeout 30m ./...

fuzz:
	@set -e; for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			echo "== $$target"; go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 20x $$package; \
		done; \
	done

bench:
	go run ./test/bench
	go test -run '^$$' -bench . -benchtime 5x ./internal/oci/registry

# With IMAGE=NAME it also pushes the image, and writes the two files for Argo CD's sidecar with its digest.
image:
	rm -rf $(OUT)/image $(OUT)/linux
	for arch in $(ARCHES); do \
		CGO_ENABLED=0 GOOS=linux GOARCH=$$arch go build -trimpath -ldflags '-s -w $(if $(VERSION),-X main.releaseVersion=$(VERSION))' \
			-o $(OUT)/linux/$$arch ./cmd/pinfloat || exit; \
	done
	pushed=$$(go run ./scripts/image -layout $(OUT)/image -push '$(IMAGE)' $(OUT)/linux/*) && \
	for file in $(if $(IMAGE),repo-server-patch.yaml values.yaml); do \
		sed "s|registry.example.com/pinfloat:1|$$pushed|" examples/argocd/$$file > $(OUT)/$$file || exit; \
	done

# GoReleaser can narrow a build to one platform, but not its archives, so this narrows a copy of the configuration.
dist:
	mkdir -p bin
	sed -e "s/goos: \[.*\]/goos: [$$(go env GOOS)]/" -e "s/goarch: \[.*\]/goarch: [$$(go env GOARCH)]/" .goreleaser.yaml > bin/goreleaser.yaml
	goreleaser=$$(scripts/tool goreleaser) && "$$goreleaser" release --snapshot --clean --config bin/goreleaser.yaml

clean:
	rm -rf bin dist
