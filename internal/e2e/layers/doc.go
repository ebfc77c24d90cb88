// Package layers has only tests. They read the module's source, and hold that imports point toward
// schema and that package writer alone changes a memory.
package layers
