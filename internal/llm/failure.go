package llm

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/sashabaranov/go-openai"

	"github.com/amulmemory/amul-memory/internal/retry"
)

const (
	checkAddress = "check DREAMER_BASE_URL, which usually ends in /v1"
	checkWindow  = "raise the server's context window, or lower DREAMER_CONTEXT_TOKENS"
)

var (
	errCutOff        = fmt.Errorf("%w: it was cut off at the token limit", ErrMalformed)
	errWhitespaceRun = fmt.Errorf("%w, after a run of whitespace", errCutOff)
	errTooDeep       = fmt.Errorf("%w: its JSON nests deeper than %d levels", ErrMalformed, maxNesting)
	errBrokenCall    = fmt.Errorf("%w: a tool call is incomplete or its arguments are not a JSON object", ErrMalformed)
)

// complaint is a server's error reply. Its words are matched but never shown: servers echo
// requests, which hold chat text, and keys.
type complaint struct {
	status int
	words  string
}

var (
	// echo is where a validation error starts to repeat the request or the model's output.
	echo         = regexp.MustCompile(`['"](input|failed_generation)\\?['"]\s*:|raw=|at pos \d`)
	saysOverflow = regexp.MustCompile(`context[ _](length|size|window)|maximum model length|max_model_len|` +
		`max_tokens must be at least 1|(prompt|input) is too long|too many (input )?tokens|request too large`)
	saysNoModel = regexp.MustCompile(`model_not_found|(invalid|unknown) model|not a valid model|` +
		`\bmodel\b\W+\S+ (not found|does not exist)|does not support chat`)
	saysBadKey   = regexp.MustCompile(`invalid_api_key|(invalid|incorrect) api key|api key not valid`)
	saysNoCredit = regexp.MustCompile(`insufficient_quota`)
	saysUnparsed = regexp.MustCompile(`failed to parse (input|tool call)|error parsing tool call|tool_use_failed|` +
		`json_validate_failed|output that does not match`)
)

func complaintOf(status int, body []byte) complaint {
	words := strings.ToLower(string(body[:min(len(body), 4096)]))
	if at := echo.FindStringIndex(words); at != nil {
		words = words[:at[0]]
	}
	return complaint{status, words}
}

func (c complaint) Error() string {
	return fmt.Sprintf("the model server answered %d %s", c.status, http.StatusText(c.status))
}

// isFinal reports whether the same request would fail again, whatever the status suggests:
// llama.cpp and Ollama answer 500 to several mistakes of the request or the model.
func (c complaint) isFinal() bool {
	if c.status == http.StatusTooManyRequests {
		return saysNoCredit.MatchString(c.words) || strings.Contains(c.words, "request too large")
	}
	return c.status == http.StatusInternalServerError &&
		(saysOverflow.MatchString(c.words) || saysUnparsed.MatchString(c.words) || saysTemplateFault.MatchString(c.words))
}

// meaning returns the error that callers can act on, or nil if only this request is at fault.
func (c complaint) meaning() error {
	switch {
	case c.status == http.StatusUnauthorized || c.status == http.StatusForbidden || saysBadKey.MatchString(c.words):
		return fmt.Errorf("%w (%d): check DREAMER_API_KEY", ErrRefused, c.status)
	case saysNoCredit.MatchString(c.words):
		return fmt.Errorf("%w (%d): the account behind DREAMER_API_KEY has no quota left", ErrRefused, c.status)
	case saysNoModel.MatchString(c.words):
		return fmt.Errorf("%w (%d): it has no such chat model; check DREAMER_MODEL", ErrRefused, c.status)
	case c.status == http.StatusNotFound || c.status == http.StatusMethodNotAllowed || c.status < http.StatusBadRequest:
		return fmt.Errorf("%w (%d): %s, and DREAMER_MODEL", ErrRefused, c.status, checkAddress)
	case c.status == http.StatusRequestEntityTooLarge || saysOverflow.MatchString(c.words):
		return fmt.Errorf("%w: %s", ErrOverflow, checkWindow)
	case saysUnparsed.MatchString(c.words):
		return fmt.Errorf("%w: the server could not parse it", ErrMalformed)
	}
	return nil
}

// explain sorts an error of go-openai or the transport into this package's kinds.
func explain(err error) error {
	if c, ok := errors.AsType[complaint](err); ok {
		if meaning := c.meaning(); meaning != nil {
			return meaning
		}
		return fmt.Errorf("%s; its own log says why", c.Error())
	}
	switch {
	case errors.Is(err, retry.ErrUnavailable), errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, retry.ErrReplyTooLarge):
		return fmt.Errorf("%w: it is over %d bytes", ErrMalformed, maxReplyBytes)
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return fmt.Errorf("%w: %w; check DREAMER_BASE_URL, or name its authority in SSL_CERT_FILE", ErrRefused, err)
	case errors.Is(err, openai.ErrChatCompletionInvalidModel):
		return fmt.Errorf("%w: DREAMER_MODEL is not a chat model", ErrRefused)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF),
		errors.As(err, new(*json.SyntaxError)), errors.As(err, new(*json.UnmarshalTypeError)):
		return fmt.Errorf("%w: the reply is not a chat completion", ErrMalformed)
	}
	return err
}
