package schema_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/amulmemory/amul-memory/schema"
)

func ExampleFarmerID() {
	fmt.Println(schema.FarmerID("+91 90000-00001"))
	fmt.Println(schema.FarmerID(" ramesh "))
	// Output:
	// 9000000001
	// ramesh
}

// A stored payload decodes into a Memory. Offsets count code points, not bytes.
func ExampleMemory_Passages() {
	payload := `{"expanded": "ગાય is well.", "chunks": [{"number": 1, "start": 0, "end": 4}, {"number": 2, "start": 4, ` +
		`"end": 12}]}`
	var memory schema.Memory
	if err := json.Unmarshal([]byte(payload), &memory); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%q\n", memory.Passages())
	// Output: ["ગાય " "is well."]
}
