package cli

import (
	"cmp"
	"runtime/debug"
)

// release is set by the linker in a release's archives.
var release string

// version is the release, or else what the Go toolchain stamped: a module's version, or a checkout's commit.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" && info.Main.Version != "" {
		return info.Main.Version
	}
	return cmp.Or(release, "(devel)")
}
