package file_test

import (
	"strings"
	"testing"

	"github.com/amulmemory/amul-memory/internal/source"
	"github.com/amulmemory/amul-memory/internal/source/file"
	. "github.com/amulmemory/amul-memory/internal/source/sourcetest"
)

func TestUserBesideAQuestionIsWhoAskedIt(t *testing.T) {
	for _, content := range []string{
		"user,phone,date,question,answer\nRamesh,9000000001,2026-09-01,Fat rate?,Rs 8",
		"user,phone,date,message,answer\nRamesh,9000000001,2026-09-01,Fat rate?,Rs 8",
		"user,phone,date,query,response\nRamesh,9000000001,2026-09-01,Fat rate?,Rs 8",
		"user,phone,date,input,output\nRamesh,9000000001,2026-09-01,Fat rate?,Rs 8",
		"user,assistant,phone,date,message,reply\nFat rate?,Rs 8,9000000001,2026-09-01,sent,yes",
		"Question,Answer,User,Assistant,Mobile,Date\nFat rate?,Rs 8,Ramesh,Sarlaben,9000000001,2026-09-01",
		`{"user": "Ramesh", "phone": "9000000001", "date": "2026-09-01", "question": "Fat rate?", "answer": "Rs 8"}`,
	} {
		turns, _ := ReadAll(t, file.New("-", strings.NewReader(content), Settings(t, nil)), source.Query{})
		Equal(t, []string{turns[0].Farmer, turns[0].User, turns[0].Assistant}, []string{"9000000001", "Fat rate?", "Rs 8"})
	}
}

func TestARowInTheFutureIsRefusedByItsLine(t *testing.T) {
	const content = "farmer,time,user\nramesh,2026-09-01,Fat rate?\nramesh,2162-09-01,Rain?"
	ExpectBadInput(t, file.New("-", strings.NewReader(content), Settings(t, nil)), source.Query{}, "line 3", "future")
}
