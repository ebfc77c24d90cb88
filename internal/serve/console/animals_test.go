package console

import (
	"regexp"
	"slices"
	"testing"

	"github.com/amulmemory/amul-memory/schema"
	"github.com/amulmemory/amul-memory/writer"
)

func TestAFarmersPageByAnimal(t *testing.T) {
	s := emptySite(t)
	for day, words := range []string{
		"The animal with ear tag 106321458890 was inseminated.",
		"My buffalo Kali is off her feed.",
		"My August payment is short.",
		"My cow Gauri, ear tag 106321458890, has mastitis.",
		"I want to insure my cow Gauri and my buffalo Kali.",
	} {
		s.tell(writer.Options{}, asha, day+1, schema.Proposal{Headline: words})
	}
	page := s.get(200, s.pageOf(asha)+"?by=animal").has("Also about Gauri")
	var got []string
	headings := regexp.MustCompile(`class="animal[^>]*>([^<]+)|class="tight"><p><a[^>]*>[^<]* (\w+)\.<`)
	for _, match := range headings.FindAllStringSubmatch(page.Body.String(), -1) {
		got = append(got, match[1]+match[2])
	}
	want := []string{
		"Gauri, ear tag 106321458890", "inseminated", "mastitis", "Kali",
		"Kali", "feed", "Kali",
		"No animal is named", "short",
	}
	if !slices.Equal(got, want) {
		t.Errorf("the page has %q", got)
	}
}
