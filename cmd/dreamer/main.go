// Command dreamer keeps the long-term memory of Sarlaben, Amul's assistant for dairy farmers.
package main

import (
	"os"

	"github.com/amulmemory/amul-memory/internal/cli"
)

func main() { os.Exit(cli.Main()) }
