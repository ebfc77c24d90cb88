package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWhatWouldBeIgnoredIsRefused(t *testing.T) {
	for _, c := range []struct{ file, process, want string }{
		{file: "DREAMER_ALLOW_LIST=", want: "did you mean DREAMER_ALLOWLIST?"},
		{file: "\nqdrant_ulr=http://q", want: "line 2: QDRANT_ULR is not a setting; did you mean QDRANT_URL?"},
		{file: "LANGFUSE_ENVIRONMENT=a", want: "did you mean LANGFUSE_ENVIRONMENTS?"},
		{file: "DREAMER_WHITELIST=9000000001", want: "did you mean DREAMER_ALLOWLIST?"},
		{file: "DREAMER_ALLOWLIST_PATH=list", want: "did you mean DREAMER_ALLOWLIST_FILE?"},
		{file: "DREAMER_QDRANT_URL=http://q", want: "did you mean QDRANT_URL?"},
		{file: "DREAMER_TIMEZONE=UTC", want: "did you mean MEMORY_TIMEZONE?"},
		{file: "QDRANT_HOST=q", want: "did you mean QDRANT_URL?"},
		{file: "QDRANT_HOST=q\nQDRANT_URL=http://${QDRANT_HOST}\nDREAMER_LANGFUSE_BASE_URL=http://l"},
		{process: "QDRANT_ULR=http://q", want: "did you mean QDRANT_URL?"},
		{file: "DREAMER_ALLOWLIST=", want: "set but empty"},
		{file: "DREAMER_ALLOWLIST=9000000001", process: "DREAMER_ALLOWLIST=", want: "set but empty"},
		{file: "DREAMER_ALLOWLIST=\nDREAMER_ALLOWLIST_FILE=list"},
		{file: "MEMORY_API_URL=a\nQDRANT_PORT=1\nOPENAI_API_KEY=b", process: "MEMORY_MB=512"},
	} {
		path := filepath.Join(t.TempDir(), "env")
		if err := os.WriteFile(path, []byte(c.file), 0o600); err != nil {
			t.Fatal(err)
		}
		name, value, _ := strings.Cut(c.process, "=")
		_, err := readEnvFile(path, map[string]string{name: value})
		if (err == nil) != (c.want == "") || (err != nil && !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
