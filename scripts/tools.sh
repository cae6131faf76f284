#!/bin/sh
# Installs the editors and linters that the tests need into a folder of their own, once, and prints a PATH with them.
set -eu
tools=${HASHLINE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/hashline-ls-tools}

# install NAME PACKAGE...: makes the environment NAME unless it already holds exactly these packages.
install() {
	prefix=$tools/$1
	shift
	[ "$(cat "$prefix/.wanted" 2>/dev/null)" = "$*" ] && return
	if ! command -v micromamba >/dev/null; then
		echo "The editor tests and linters come from conda-forge. Install micromamba, or run 'make test-go', which needs only Go." >&2
		exit 1
	fi
	rm -rf "$prefix"
	micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
	echo "$*" >"$prefix/.wanted"
}

install editors nvim=0.12.2 ripgrep gopls golangci-lint=2.12.2 selene=0.29 stylua=2.5.2 lua-language-server=3.17.1
install code-server code-server=4.114.0

# code-server comes last, because it brings a Node.js of its own.
echo "$tools/editors/bin:$PATH:$tools/code-server/bin"
