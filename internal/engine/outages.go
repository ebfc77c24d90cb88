package engine

// OutagesBeforeStopping is how many farmers in a row may meet an outage before no more are begun.
const OutagesBeforeStopping = 3

// Outages is the rule by which a service that is down stops a run, instead of failing each farmer in turn.
// A farmer's work ends at his first outage. It is a plain count, so a workflow can carry it.
type Outages int

// Met notes a farmer who met an outage.
func (o *Outages) Met() { *o++ }

// Answered notes that the services are back.
func (o *Outages) Answered() { *o = 0 }

// StopRun reports whether no more farmers should be begun.
func (o *Outages) StopRun() bool { return *o >= OutagesBeforeStopping }
