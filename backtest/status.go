package backtest

import (
	"github.com/amulmemory/amul-memory/backtest/internal/pairs"
	"github.com/amulmemory/amul-memory/backtest/internal/snapshot"
	"github.com/amulmemory/amul-memory/internal/recall/bot"
)

// Status says where an experiment stands. It holds no chat text and no farmer's id.
type Status struct {
	Name          string `json:"name"`
	Seed          int64  `json:"seed"`
	Farmers       int    `json:"farmers"`
	TrainingTurns int    `json:"training_turns"`
	// Arms are those that have memories, the memory arm first.
	Arms []ArmStatus `json:"arms"`

	Pairs int `json:"pairs"`
	// Flags counts the pairs by what their telemetry lacked.
	Flags map[string]int `json:"flags"`
	// Followups counts the questions that [FollowupPrepare] would add.
	Followups int `json:"followups"`
	// Complete pairs have both answers. NoAnswer counts the arms in which the model gave nothing readable.
	Complete int `json:"complete"`
	NoAnswer int `json:"no_answer"`
	// SetAside counts the pairs that take no part: the server kept refusing them, or their farmer was left out.
	SetAside int `json:"set_aside"`
	// LeftOut counts the farmers who opted out, or had turns removed, after the cohort was chosen.
	LeftOut int `json:"left_out"`
	// Model and Recall are empty until the first reply.
	Model  string `json:"model"`
	Recall string `json:"recall"`

	// Next is the first step that is not done, or empty if the pairs are ready for review.
	Next Step `json:"next"`
}

// ArmStatus says how far an arm's memories are.
type ArmStatus struct {
	Label string `json:"label"`
	// Store is a collection, or a file in the folder. It is empty until it is made.
	Store   string `json:"store"`
	Trained bool   `json:"trained"`
	// ParkedTurns were given up on, because the model kept failing on them.
	ParkedTurns int  `json:"parked_turns"`
	Snapshot    bool `json:"snapshot"`
	// Memories counts those in the snapshot.
	Memories int `json:"memories"`
}

// ReadStatus verifies an experiment's frozen files. It writes nothing, and works while a step runs.
func ReadStatus(work string) (Status, error) {
	e, err := openExperiment(work)
	if err != nil {
		return Status{}, err
	}
	return e.status()
}

func (e *experiment) status() (Status, error) {
	labels := e.config.Experiment
	s := Status{
		Name:    labels.Name,
		Seed:    labels.Seed,
		Farmers: len(e.farmers),
		LeftOut: len(e.farmers) - len(e.present),
		Flags:   map[string]int{},
		Model:   labels.Model,
		Recall:  labels.Recall,
	}
	for _, farmer := range e.present {
		s.TrainingTurns += len(farmer.Training)
		if !e.dir.Has(pairs.SetFile(followupRound)) {
			s.Followups += len(farmer.Questions) - 1
		}
	}
	for _, side := range e.sidesWithMemory() {
		arm, err := e.armStatus(side)
		if err != nil {
			return Status{}, err
		}
		s.Arms = append(s.Arms, arm)
	}
	all, err := pairs.Read(e.dir)
	if err != nil {
		return Status{}, err
	}
	for _, pair := range all {
		s.count(pair)
	}
	switch {
	case s.Arms[0].Store == "":
		s.Next = Start
	case e.lacks(trainedFile):
		s.Next = Train
	case s.Pairs == 0:
		s.Next = Prepare
	case e.lacks(snapshotFile):
		s.Next = Snapshot
	case s.Complete+s.SetAside < s.Pairs:
		s.Next = Reply
	}
	return s, nil
}

func (s *Status) count(pair pairs.Pair) {
	s.Pairs++
	if pair.Aside != "" {
		s.SetAside++
		return
	}
	if pair.Answered() {
		s.Complete++
	}
	for _, flag := range pair.Flags {
		s.Flags[flag]++
	}
	for _, arm := range []*pairs.Arm{pair.Memory, pair.Baseline} {
		if arm != nil && arm.Answer == bot.NoAnswer {
			s.NoAnswer++
		}
	}
}

func (e *experiment) armStatus(side pairs.Side) (arm ArmStatus, err error) {
	arm.Label = e.config.Experiment.MemoryArm
	if side == pairs.Baseline {
		arm.Label = e.config.Experiment.BaselineArm
	}
	if claim := e.config.Stores[side]; claim.Made {
		arm.Store = claim.Name
	}
	var result trained
	arm.Trained, err = e.dir.Thaw(trainedFile(side), &result)
	if err != nil {
		return arm, err
	}
	var taken snapshot.Snapshot
	arm.Snapshot, err = e.dir.Thaw(snapshotFile(side), &taken)
	arm.ParkedTurns = result.Parked
	arm.Memories = taken.Memories
	return arm, err
}
