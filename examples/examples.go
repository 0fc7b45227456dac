// Package examples holds the workspaces that `centaur demo` runs, so that an installed binary has them.
package examples

import "embed"

// Workspaces has a folder for each. Their projects are shell scripts, which need no toolchain.
//
//go:embed all:plan all:proposal all:task
var Workspaces embed.FS
