package web

import (
	"html/template"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// formatter has no parser for HTML, links or images, so those stay text that can be read.
var formatter = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized(indentedParagraphs{parser.NewParagraphParser()}, 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(emphasisButNotTimes{parser.NewEmphasisParser()}, 500),
		),
	)),
	goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignNone))),
	goldmark.WithRendererOptions(html.WithHardWraps()),
)

// indentedParagraphs reads an indented line as prose, where Markdown would take it for code.
type indentedParagraphs struct{ parser.BlockParser }

func (indentedParagraphs) CanAcceptIndentedLine() bool { return true }

// emphasisButNotTimes keeps the stars of "2*3*4", which Markdown would show as 234.
type emphasisButNotTimes struct{ parser.InlineParser }

func (p emphasisButNotTimes) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, _ := block.PeekLine()
	before := block.PrecendingCharacter()
	after, _ := utf8.DecodeRune(line[1:])
	if unicode.IsDigit(after) && (unicode.In(before, unicode.Digit, unicode.Letter, unicode.Mark) || before == ')') {
		return nil
	}
	return p.InlineParser.Parse(parent, block, pc)
}

func markdown(answer string) (template.HTML, error) {
	var out strings.Builder
	err := formatter.Convert([]byte(answer), &out)
	return template.HTML(out.String()), err
}
