// Package policy holds what decides what is learned: who the assistant is, the rule, the prompts, the
// standing record's fields and the allow-or-block cases. A policy is a folder of plain files, and the
// built-in one is such a folder, embedded.
package policy

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/amulmemory/amul-memory/internal/prompt"
	"github.com/amulmemory/amul-memory/schema"
)

// The files of a policy.
const (
	AssistantFile = "assistant.json"
	FieldsFile    = "profile_fields.json"
	CasesFile     = "cases.json"
	Rule          = "rule.txt"
	Examples      = "examples.txt"
	Propose       = "propose.txt"
	Agent         = "agent.txt"
	Pipeline      = "pipeline.txt"
	Judge         = "judge.txt"
	Describe      = "describe.txt"
	Consolidate   = "consolidate.txt"
)

//go:embed builtin
var embedded embed.FS

var builtinFiles = sync.OnceValue(func() map[string]string {
	files := map[string]string{}
	entries, _ := embedded.ReadDir("builtin") // it is in the binary
	for _, entry := range entries {
		content, _ := fs.ReadFile(embedded, "builtin/"+entry.Name())
		files[entry.Name()] = tidy(string(content))
	}
	return files
})

var builtin = sync.OnceValue(func() *content {
	parsed, err := parse(builtinFiles())
	if err != nil {
		panic(err)
	}
	return parsed
})

// Policy is a checked policy. It never changes, and its zero value is the built-in one.
type Policy struct{ own *content }

type content struct {
	files     map[string]string
	assistant Assistant
	fields    schema.ProfileFields
	cases     []Case
	retention Retention
}

func (p Policy) content() *content {
	if p.own == nil {
		return builtin()
	}
	return p.own
}

// Assistant says whose memory the policy keeps.
func (p Policy) Assistant() Assistant { return p.content().assistant }

// Fields defines the standing record.
func (p Policy) Fields() schema.ProfileFields {
	fields := p.content().fields
	fields.Fields = maps.Clone(fields.Fields)
	return fields
}

// Cases returns the turns that the policy must allow or block.
func (p Policy) Cases() []Case { return slices.Clone(p.content().cases) }

// Files returns every file by name, the built-in ones included. [FromFiles] makes the same policy of them.
func (p Policy) Files() map[string]string { return maps.Clone(p.content().files) }

// Text returns one file, with its placeholders unfilled.
func (p Policy) Text(name string) string { return p.content().files[name] }

// WithFields returns the policy with another standing record.
func (p Policy) WithFields(fields schema.ProfileFields) Policy {
	changed := *p.content()
	changed.fields = fields
	changed.files = p.Files()
	changed.files[FieldsFile] = encodeFields(fields)
	return Policy{&changed}
}

// WithText returns the policy with another text for one prompt. The text is taken unchecked.
func (p Policy) WithText(name, text string) Policy {
	changed := *p.content()
	changed.files = p.Files()
	changed.files[name] = tidy(text)
	return Policy{&changed}
}

// Digest changes with anything that the policy tells a model, and not with how its files were saved, nor with its cases.
func (p Policy) Digest() string {
	all := fmt.Appendf(nil, "%q %s", p.Assistant(), encodeFields(p.content().fields))
	for _, name := range slices.Sorted(maps.Keys(placeholders)) {
		all = fmt.Appendf(all, " %q", p.Text(name))
	}
	return fmt.Sprintf("%x", sha256.Sum256(all))
}

// Values are what the placeholders take from outside the policy.
type Values struct {
	Limits schema.Limits
	// Schema is that of the answer.
	Schema string
}

// Render joins the named prompts, and fills their placeholders.
func (p Policy) Render(values Values, names ...string) string {
	var texts []string
	for _, name := range names {
		texts = append(texts, p.Text(name))
	}
	assistant := p.Assistant()
	who := strings.NewReplacer("{{name}}", assistant.Name, "{{description}}", assistant.Description)
	return strings.NewReplacer(
		"{{name}}", assistant.Name,
		"{{description}}", assistant.Description,
		"{{rule}}", who.Replace(p.Text(Rule)),
		"{{examples}}", who.Replace(p.Text(Examples)),
		"{{fields}}", p.fieldList(),
		"{{headline}}", strconv.Itoa(values.Limits.Headline),
		"{{limit}}", strconv.Itoa(values.Limits.ContentsRow),
		"{{schema}}", values.Schema,
	).Replace(strings.Join(texts, "\n"))
}

func (p Policy) fieldList() string {
	fields := p.content().fields.Fields
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		lines = append(lines, fmt.Sprintf("- %s (%d): %s", name, fields[name].MaxChars, prompt.Line(fields[name].Description)))
	}
	return strings.Join(lines, "\n")
}
