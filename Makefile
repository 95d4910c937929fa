VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)

.PHONY: build run test lint ci dist bench soak

build:
	CGO_ENABLED=0 go build -trimpath -ldflags "-X main.version=$(VERSION)" -o shopstream ./cmd/shopstream

run:
	go run ./cmd/shopstream demo

# Uses what scripts/install has put in place, and installs nothing.
test:
	. scripts/env && go test ./...

lint:
	scripts/install lint
	scripts/lint

ci:
	.ci/run

dist:
	scripts/dist $(VERSION)

# Strict, so that a missing server cannot pass for a result.
bench:
	scripts/install servers kafka web
	. scripts/env && SHOPSTREAM_TEST_STRICT=1 go test ./test/bench -run '^$$' -bench . -benchtime 1x -timeout 120m

soak:
	scripts/install servers kafka
	. scripts/env && SHOPSTREAM_TEST_STRICT=1 SHOPSTREAM_SOAK=20m go test ./test/soak -timeout 60m -v
