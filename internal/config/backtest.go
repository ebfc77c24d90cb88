package config

// Backtest says where an experiment keeps its memories.
type Backtest struct {
	// Collection begins the names of its Qdrant collections. Without it, or without QDRANT_URL,
	// it uses a SQLite file in its own folder.
	Collection string `env:"BACKTEST_COLLECTION"`
}
