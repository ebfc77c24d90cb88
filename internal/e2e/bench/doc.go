// Package bench holds the benchmarks of a whole run, against a mock model and embedder on loopback.
// docs/figures.md gives the commands and the results.
package bench
