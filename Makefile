# build, install, demo, test-go, fuzz and simulate need only Go. dist needs Node.js too, and the rest micromamba as well.
SHELL := /bin/sh
SERVER := $(CURDIR)/bin/hashline-ls
GO_BUILD := CGO_ENABLED=0 go build -trimpath -ldflags='-s -w'
# Starts a recipe line that needs the editors or the linters, and installs them the first time.
WITH_TOOLS := tools=$$(sh scripts/tools.sh) && export PATH="$(CURDIR)/bin:$$tools" HASHLINE_LS="$(SERVER)" &&
NODE_MODULES := vscode-client/node_modules/.package-lock.json

PATCHES ?= 1000000
WORLDS ?= 200
SEED ?= 1
FUZZTIME ?= 10m
# Claude Code is not open source, so it is installed and run only with HOSTS=claude,...
HOSTS ?= codex,gemini,opencode

.PHONY: build install demo test test-go test-neovim test-vscode test-hosts lint fuzz simulate bench bench-go bench-editors dist

build:
	$(GO_BUILD) -o "$(SERVER)" ./cmd/hashline-ls

install:
	CGO_ENABLED=0 go install -trimpath -ldflags='-s -w' ./cmd/hashline-ls

demo: build
	go run ./examples/demo "$(SERVER)"

test: test-go test-neovim test-vscode

test-go:
	go test $(GOTESTFLAGS) ./...

test-neovim: build
	$(WITH_TOOLS) nvim --clean -l nvim-client/test/run.lua

test-vscode: build $(NODE_MODULES)
	sh scripts/chromium.sh
	$(WITH_TOOLS) cd vscode-client && npm test

test-hosts: build
	cd e2e/hosts && npm ci $(if $(findstring claude,$(HOSTS)),,--omit=dev)
	$(WITH_TOOLS) go test -tags hosts -count 1 -timeout 30m ./e2e/hosts -hosts $(HOSTS)

$(NODE_MODULES): vscode-client/package-lock.json
	cd vscode-client && npm ci

lint: $(NODE_MODULES)
	$(WITH_TOOLS) golangci-lint run && sh nvim-client/test/lint.sh
	cd vscode-client && npm run lint && npm run typecheck

fuzz:
	go test ./anchors -run '^$$' -fuzz '^FuzzParse$$' -fuzztime $(FUZZTIME) -fuzzminimizetime 100x
	go test ./edits -run '^$$' -fuzz '^FuzzParseJSON$$' -fuzztime $(FUZZTIME) -fuzzminimizetime 100x
	go test ./edits -run '^$$' -fuzz '^FuzzParsePatch$$' -fuzztime $(FUZZTIME) -fuzzminimizetime 100x

simulate:
	go test ./e2e -run '^TestSimulation' -v -timeout 0 -patches $(PATCHES) -crash-worlds $(WORLDS) -seed $(SEED)

bench: bench-go bench-editors

bench-go:
	$(WITH_TOOLS) go test ./e2e -run '^$$' -bench . -benchtime 2s -timeout 0 $(if $(TRACES),-traces "$(abspath $(TRACES))")

bench-editors: build $(NODE_MODULES)
	sh scripts/chromium.sh
	$(WITH_TOOLS) nvim --clean -l nvim-client/test/bench.lua && cd vscode-client && npm run bench

dist: $(NODE_MODULES)
	GO_BUILD="$(GO_BUILD)" sh scripts/dist.sh
