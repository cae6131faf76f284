// Package hosts tests hashline-ls in the real agent hosts. Run it with "make test-hosts".
//
// Each test gets an empty home, a project, and Neovim with unsaved work. It runs "hashline-ls setup", starts the host
// with a dummy key, and then plays the model itself, on the loopback address.
package hosts
