package text

import (
	_ "embed"

	"github.com/amulmemory/amul-memory/internal/lang/wordlist"
)

//go:embed words.txt
var wordFile string

var wordList = wordlist.MustParse(wordFile)
