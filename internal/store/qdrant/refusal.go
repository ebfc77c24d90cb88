package qdrant

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"google.golang.org/grpc/codes"

	"github.com/amulmemory/amul-memory/internal/config"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/retry"
)

// refusal is an answer that the same request would get again. Both transports use gRPC's codes:
// Unimplemented stands for whatever did not come from Qdrant's API, OutOfRange for too many bytes.
type refusal struct {
	code    codes.Code
	message string
}

func (r *refusal) Error() string { return r.message }

// Qdrant has one status for many causes, and has moved some between releases, so its words tell them apart.
var (
	noCollection  = regexp.MustCompile(`(?i)collection .*(doesn't exist|does not exist|not found)`)
	alreadyExists = regexp.MustCompile(`already exists`)
	indexRequired = regexp.MustCompile(`Index required but not found for \\?"([^"\\]+)`)
	overCount     = regexp.MustCompile(`(?:Limit exceeded |Condition size limit reached \()\d+ > (\d+)`)
	overFilter    = regexp.MustCompile(`(Condition size|Filter condition) limit reached`)
	overSize      = regexp.MustCompile(`larger than (allowed|max|rate limiter capacity)`)
	strictMode    = regexp.MustCompile(`(?i)strict mode|limit (exceeded|reached|of)|Index required|Help: |rate limiter`)
)

// refusedWith returns the submatches if err is a refusal in those words, else nil.
func refusedWith(err error, words *regexp.Regexp) []string {
	if r, ok := errors.AsType[*refusal](err); ok {
		return words.FindStringSubmatch(r.message)
	}
	return nil
}

func isMissing(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.code == codes.NotFound && noCollection.MatchString(r.message)
}

// refusesFilter reports whether strict mode finds a filter too large, which no smaller page mends.
func refusesFilter(err error) bool { return refusedWith(err, overFilter) != nil }

// smallerSize returns how many points to try next if err says that size were too many, else 0.
func smallerSize(err error, size int) int {
	if match := refusedWith(err, overCount); match != nil {
		if limit, err := strconv.Atoi(match[1]); err == nil && limit < size {
			return limit
		}
		return 0
	}
	r, refused := errors.AsType[*refusal](err)
	if errors.Is(err, retry.ErrReplyTooLarge) || refused && (r.code == codes.OutOfRange || overSize.MatchString(r.message)) {
		return size / 2
	}
	return 0
}

// explain words err for the operator. Action says what was tried, such as `read collection "x"`.
func explain(err error, action string, key config.Secret) error {
	if err == nil {
		return nil
	}
	r, ok := errors.AsType[*refusal](err)
	if !ok {
		return fmt.Errorf("%s: %w", action, err)
	}
	said := r.message
	if key.Reveal() != "" {
		said = strings.ReplaceAll(said, key.Reveal(), key.String())
	}
	said = fmt.Sprintf("%.300q", said)
	switch {
	case r.code == codes.Unauthenticated:
		return fault.Input("%s: Qdrant refused the key (%s); set QDRANT_API_KEY to one of its keys", action, said)
	case r.code == codes.Unimplemented:
		return fault.Input("%s: the answer is not from Qdrant's API (%s); "+
			"check QDRANT_URL with its port and path, and QDRANT_GRPC_PORT", action, said)
	case strictMode.MatchString(r.message):
		return fault.Input("%s: Qdrant's strict mode refuses it (%s); raise that limit in the collection's strict_mode_config",
			action, said)
	case r.code == codes.PermissionDenied:
		return fault.Input("%s: Qdrant forbids it (%s); QDRANT_API_KEY may be wrong, read-only or for other collections. "+
			"Writing needs write access to the collection and to its %s twin", action, said, config.StateSuffix)
	case isMissing(err):
		return fmt.Errorf("%s: it does not exist; check QDRANT_COLLECTION, or let `dreamer run` create it", action)
	}
	return fmt.Errorf("%s: Qdrant refused it (%s)", action, said)
}
