package console

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/amulmemory/amul-memory/writer"
)

const (
	maxErasures = 100
	erasureTime = time.Hour
)

var receiptWords = strings.NewReplacer(
	"a digest of his id", "a scrambled form of his number",
	"the same digest", "the same scrambled number",
	"digests of", "scrambled forms of",
	"under his id, where the bot looks", "under his number, where the assistant looks",
	"earlier turns", "earlier messages",
	"turns files", "files of chats",
	"copy that reindex --to made", "other copy of it",
)

func receiptList(title string, phrases []string) previewList {
	list := previewList{Title: title}
	for _, phrase := range phrases {
		list.Items = append(list.Items, sentence(plain(receiptWords.Replace(phrase))))
	}
	return list
}

func receiptLists(receipt writer.Receipt, removedTitle string) []previewList {
	removed := countsInWords(receipt.Removed)
	if len(removed) == 0 {
		removed = []string{"Nothing: the store has no memory of this farmer."}
	}
	later := "What the farmer says from now on is learned."
	if !receipt.Learning {
		later = "Learning is off, so what the farmer says from now on is not learned either."
	}
	return []previewList{
		{removedTitle, removed},
		{"Learning", []string{"Earlier messages are never learned again.", later}},
		receiptList("What the store keeps", receipt.Stays),
		receiptList("What this cannot reach", receipt.CannotReach),
	}
}

func (c *console) erase(v *visit, about subject) (change, error) {
	stop := v.Typed.Has("stop")
	look := func(ctx context.Context) (preview, error) {
		receipt, err := c.writer.EraseWithReceipt(ctx, about.farmer, writer.Erasing{StopLearning: stop, DryRun: true})
		return preview{
			Question: "Erase everything of farmer " + about.farmer + "?",
			Removes:  true,
			Button:   "Erase for good",
			Lists:    receiptLists(receipt, "What is erased"),
		}, err
	}
	do := func(ctx context.Context) (outcome, error) {
		receipt, err := c.writer.EraseWithReceipt(ctx, about.farmer, writer.Erasing{StopLearning: stop})
		if err != nil {
			return outcome{}, err
		}
		c.dropPlansOf(about.farmer)
		notice := "Everything of farmer " + c.label(about.farmer) + " is erased."
		return outcome{event: "erased", notice: notice, next: "/erasures/" + c.erasures.put(receipt)}, nil
	}
	return change{preview: look, do: do, slow: true}, nil
}

type erasurePage struct {
	writer.Receipt
	Lists []previewList
}

func (c *console) erasure(v *visit) (answer, error) {
	receipt, found := c.erasures.get(v.PathValue("key"))
	if !found || !v.Caller.Covers(receipt.Farmer) {
		return nil, refuse(http.StatusNotFound, "the server no longer has this receipt; the audit trail says who erased a farmer, and when")
	}
	return c.page(v, "erasure.html", erasurePage{receipt, receiptLists(receipt, "What was erased")}), nil
}
