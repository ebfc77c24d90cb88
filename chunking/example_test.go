package chunking_test

import (
	"fmt"

	"github.com/amulmemory/amul-memory/chunking"
)

func ExampleSplit() {
	account := "2026-03-05: Gauri has a fever.\n\n2026-03-07: The vet came. She is eating again."
	runes := []rune(account) // offsets count code points
	for _, chunk := range chunking.Split(account, 40) {
		fmt.Printf("%d %q\n", chunk.Number, string(runes[chunk.Start:chunk.End]))
	}
	// Output:
	// 1 "2026-03-05: Gauri has a fever.\n\n"
	// 2 "2026-03-07: The vet came. "
	// 3 "She is eating again."
}

func ExampleGroup() {
	fmt.Println(chunking.Group(7, 5))
	fmt.Println(chunking.Group(8, 5))
	// Output:
	// [{1 2} {3 4} {5 5} {6 6} {7 7}]
	// [{1 2} {3 4} {5 6} {7 7} {8 8}]
}
