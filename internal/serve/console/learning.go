package console

import (
	"context"

	"github.com/amulmemory/amul-memory/internal/fault"
)

func learningFact(on bool) string { return "Learning is now " + onOrOff(on) }

func (c *console) learningVersion(ctx context.Context, farmer string) (version, error) {
	settings, err := c.writer.Settings(ctx, farmer)
	return version{learningFact(settings.Learning)}, err
}

func (c *console) setLearning(v *visit, about subject) (change, error) {
	choice := typed(v, "learn")
	done := outcome{event: "learning-" + choice, next: c.farmerURL(about.farmer)}
	switch choice {
	case "on":
		done.notice = "What farmer " + c.label(about.farmer) + " says from now on is learned again."
	case "off":
		done.notice = "Nothing more is learned from farmer " + c.label(about.farmer) + ". What is remembered stays."
	default:
		return change{}, fault.Input("choose on or off")
	}
	do := func(ctx context.Context) (outcome, error) {
		return done, c.writer.SetLearning(ctx, about.farmer, choice == "on")
	}
	return change{do: do}, nil
}
