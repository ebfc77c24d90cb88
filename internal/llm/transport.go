package llm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"regexp"

	"github.com/amulmemory/amul-memory/internal/retry"
)

const (
	maxReplyBytes = 1 << 20
	maxNesting    = 32
	// nearZero stands for temperature 0, which go-openai would leave out. It is not sent as it is
	// because vLLM raises a tiny temperature to 0.01.
	nearZero = math.SmallestNonzeroFloat32
)

// transport mends what go-openai cannot send or decode, and turns a failure into a [complaint].
type transport struct{ client *retry.Client }

func (t transport) Do(req *http.Request) (*http.Response, error) {
	sent, err := io.ReadAll(req.Body)
	if err != nil {
		return nil, err
	}
	sent = bytes.Replace(sent, []byte(`"temperature":1e-45`), []byte(`"temperature":0`), 1)
	req.ContentLength = int64(len(sent))
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(sent)), nil }

	resp, err := t.client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, err
	}
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF")))
	switch {
	case resp.StatusCode >= http.StatusMultipleChoices:
		return nil, complaintOf(resp.StatusCode, body)
	case bytes.HasPrefix(body, []byte("<")):
		return nil, fmt.Errorf("%w: it answered with a web page; %s", ErrRefused, checkAddress)
	case nestsTooDeep(body):
		return nil, errTooDeep
	}
	resp.Body = io.NopCloser(bytes.NewReader(quoteArguments(body)))
	return resp, nil
}

var objectArguments = regexp.MustCompile(`"arguments"\s*:\s*\{`)

// quoteArguments turns tool arguments sent as an object into the string that the protocol asks for.
func quoteArguments(body []byte) []byte {
	var done []byte
	for {
		match := objectArguments.FindIndex(body)
		if match == nil {
			return append(done, body...)
		}
		start := match[1] - 1
		var object json.RawMessage
		if json.NewDecoder(bytes.NewReader(body[start:])).Decode(&object) != nil {
			return append(done, body...)
		}
		done = append(append(done, body[:start]...), quote(string(object))...)
		body = body[start+len(object):]
	}
}

func quote(s string) []byte {
	quoted, _ := json.Marshal(s) // a string always encodes
	return quoted
}
