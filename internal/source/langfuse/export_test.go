package langfuse

import (
	"github.com/amulmemory/amul-memory/internal/retry"
)

const (
	MaxFarmersByUser = maxFarmersByUser
	AgentRunName     = agentRunName
)

func (l *Reader) HTTP() *retry.Client { return &l.client.http }
