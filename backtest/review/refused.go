package review

import (
	"context"
	"errors"
	"fmt"

	"github.com/amulmemory/amul-memory/backtest/internal/refusals"
)

// errSetAside ends the last try at a pair.
var errSetAside = errors.New("set aside")

func triesFile(pair int) string { return fmt.Sprintf("%s/%04d-tries.json", verdictsFolder, pair) }

// try reviews a pair, or counts the failure against it. An outage is not counted.
func (j judge) try(ctx context.Context, pair Blind) error {
	failure := j.review(ctx, pair)
	_, alone := errors.AsType[pairFailure](failure)
	if !alone && !refusals.ByServer(failure) || !refusals.AnswersOthers(ctx, j.client) {
		return failure
	}
	tries, err := refusals.Count(j.study.folder, triesFile(pair.Pair))
	if err != nil {
		return err
	}
	if tries >= refusals.MaxTries {
		return errSetAside
	}
	return pairFailure{fmt.Errorf("try %d of %d, after which it is set aside: %w", tries, refusals.MaxTries, failure)}
}

// refusedByModels reports whether the models' reviews go on without a pair. People may still review it.
func (s *Study) refusedByModels(pair int) (bool, error) {
	var tries int
	_, err := s.folder.Read(triesFile(pair), &tries)
	return tries >= refusals.MaxTries, err
}
