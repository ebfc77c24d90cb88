package pairs

// Rule holds the thresholds of the decision. It is frozen with the cohort, before any result is known.
type Rule struct {
	// Level is the p-value under which a win or a loss is clear.
	Level float64 `json:"level"`
	// Harm is repeated if it strikes RepeatedHarmPairs pairs or more, and over RepeatedHarmPercent of all.
	RepeatedHarmPairs   int `json:"repeated_harm_pairs"`
	RepeatedHarmPercent int `json:"repeated_harm_percent"`
	// Switching on allows these shares of pairs to be flagged, and to be refused by the server.
	ToleratedHarmPercent    int `json:"tolerated_harm_percent"`
	ToleratedRefusedPercent int `json:"tolerated_refused_percent"`
}

// StandardRule is the rule of a new experiment, and of one that froze none.
func StandardRule() Rule {
	return Rule{Level: 0.05, RepeatedHarmPairs: 2, RepeatedHarmPercent: 5, ToleratedHarmPercent: 2, ToleratedRefusedPercent: 20}
}
