// Command hashline-ls is a language server, an MCP server and a command line for editing files by hash anchors.
package main

import (
	"os"

	"hashline-ls/internal/cli"
)

const version = "0.2.0"

func main() { os.Exit(cli.Main(version, os.Args[1:])) }
