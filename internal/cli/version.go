package cli

import "runtime/debug"

// version is what the Go toolchain stamped: a release's tag, or a checkout's commit.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
