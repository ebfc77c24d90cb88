package dreamer

import "context"

// Relearn reads turns that are done again, with today's model and policy, and replaces the memories that rest on them.
// Each farmer is changed whole or not at all. A memory is dropped only by applying the plan of a dry run, and stays if a
// person has worked on it or if any of its turns was not read. The watermark stays, and RetryRejected is not heeded.
// In the summary, TurnsNew counts the turns that were to be read again.
func (d *Dreamer) Relearn(ctx context.Context, options Options) (Summary, error) {
	if err := d.checkOpen(); err != nil {
		return Summary{}, err
	}
	result, err := d.engine.Relearn(ctx, options.job())
	return summaryOf(result), err
}
