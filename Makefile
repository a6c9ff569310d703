VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS := -X main.version=$(VERSION)

LINT_VERSION := v2.14.0
LINT := .tools/$(LINT_VERSION)/golangci-lint

.PHONY: build test lint install clean

build:
	CGO_ENABLED=0 go build -ldflags '$(LDFLAGS)' -o flowrun .

# TESTFLAGS=-race adds the race detector, which needs a C compiler.
test:
	go test $(TESTFLAGS) ./...

lint: $(LINT)
	go vet ./...
	$(LINT) run ./...

$(LINT):
	GOBIN='$(CURDIR)/$(@D)' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

install:
	CGO_ENABLED=0 go install -ldflags '$(LDFLAGS)' .

clean:
	rm -rf flowrun dist .tools
