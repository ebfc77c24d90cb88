package source

type TurnDB = turnDB

const CacheKiB = cacheKiB

var (
	OpenTurnDB  = openTurnDB
	CollectInto = collectInto
)

func (db *turnDB) Exec(statement string) error { return db.exec(statement) }
