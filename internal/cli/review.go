package cli

import (
	"context"
	"errors"
	"net"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/amulmemory/amul-memory/backtest/review"
	"github.com/amulmemory/amul-memory/internal/fault"
	"github.com/amulmemory/amul-memory/internal/lang/text"
	"github.com/amulmemory/amul-memory/internal/web"
)

func (a *app) reviewCommand() *cobra.Command {
	var work string
	parent := &cobra.Command{
		Use:     "review",
		Short:   "Compare a backtest's answers blind, then unblind them into a report",
		Example: "  dreamer review serve --work trial\n  dreamer review apply --work trial",
	}
	parent.PersistentFlags().StringVar(&work, "work", "", "the experiment's folder, `DIR` (required)")
	return parentOf(parent, a.reviewShowCommand(&work), a.reviewServeCommand(&work), a.reviewAutoCommand(&work),
		a.reviewApplyCommand(&work))
}

// reviewing is [app.action] for work on an experiment's pairs.
func (a *app) reviewing(dir *string, work func(context.Context, *review.Study, []string) error) func(*cobra.Command, []string) error {
	return a.action(func(ctx context.Context, args []string) error {
		if *dir == "" {
			return fault.Input("name the experiment's folder with --work DIR")
		}
		settings, err := a.variables()
		if err != nil {
			return err
		}
		study, err := review.Open(*dir, settings)
		if err != nil {
			return err
		}
		return work(ctx, study, args)
	})
}

func (a *app) reviewShowCommand(work *string) *cobra.Command {
	return &cobra.Command{
		Use:     "show START END",
		Short:   "Print pairs, numbered from 1, with the farmer's earlier turns and answers A and B",
		Example: "  dreamer review show 1 5 --work trial",
		Args:    takes("START and END", "END"),
		RunE: a.reviewing(work, func(_ context.Context, study *review.Study, args []string) error {
			var start, end countFlag
			if start.Set(args[0]) != nil || end.Set(args[1]) != nil {
				return fault.Input("START and END are pair numbers, from 1 to %d", study.Last())
			}
			shown, err := study.Show(int(start), int(end))
			if err != nil {
				return err
			}
			if int(end) > study.Last() {
				a.hint("The last pair is %d.", study.Last())
			}
			if a.json {
				return printJSON(a.stdout, shown...)
			}
			for _, pair := range shown {
				a.sayPair(study, pair)
			}
			return nil
		}),
	}
}

func (a *app) sayPair(study *review.Study, pair review.Blind) {
	a.say("Pair %d of %d\n\nEarlier: %s", pair.Pair, study.Last(), text.Count(len(pair.Earlier), "turn"))
	for _, turn := range pair.Earlier {
		a.say("  %s", study.When(turn.Time))
		a.sayIndented("    ", "Farmer:    ", turn.User)
		a.sayIndented("    ", "Assistant: ", turn.Assistant)
	}
	section := func(heading, body string) {
		a.say("\n%s", heading)
		a.sayIndented("  ", "", body)
	}
	section("Question, "+study.When(pair.Asked), pair.Question)
	section("Answer A", pair.A)
	section("Answer B", pair.B)
	a.say("")
}

func (a *app) reviewServeCommand(work *string) *cobra.Command {
	var address string
	var reviewers []string
	command := &cobra.Command{
		Use:   "serve",
		Short: "Review in a browser; each answer is saved to reviews.json",
		Long: "Review in a browser; each answer is saved to reviews.json.\n\n" +
			"Any address but loopback needs --reviewer, which prints a link with a token for that person.\n" +
			"Links work until the server stops.",
		Example: "  dreamer review serve --work trial\n" +
			"  dreamer review serve --work trial --addr 0.0.0.0:8081 --reviewer first --reviewer second",
		Args: takes(),
		RunE: a.reviewing(work, func(ctx context.Context, study *review.Study, _ []string) error {
			log := a.logger()
			study, err := study.WithoutRemoved(ctx)
			if err != nil {
				return err
			}
			site, err := study.Site(reviewers, log)
			if err != nil {
				return err
			}
			listener, err := web.Listen(address, web.Hosts(len(site.Invitations) > 0),
				"name each reviewer with --reviewer NAME, who then gets a token")
			if err != nil {
				return err
			}
			if site.Waiting > 0 {
				log.Warn("some pairs lack an answer and appear once `dreamer backtest reply` has given it",
					"pairs", site.Waiting)
			}
			if err := a.sayLinks(listener.Addr().(*net.TCPAddr), site.Invitations); err != nil {
				return errors.Join(err, listener.Close())
			}
			return web.Serve(ctx, listener, site.Handler(), log)
		}),
	}
	command.Flags().StringVar(&address, "addr", "127.0.0.1:8081", "listen on this `HOST:PORT`; port 0 takes a free one")
	command.Flags().StringArrayVar(&reviewers, "reviewer", nil,
		"let in only this `NAME`, by a link with a token; repeat it for several")
	return command
}

func (a *app) sayLinks(address *net.TCPAddr, invitations []review.Invitation) error {
	type link struct {
		Reviewer string `json:"reviewer,omitempty"`
		URL      string `json:"url"`
	}
	host := address.String()
	if name, err := os.Hostname(); err == nil && address.IP.IsUnspecified() {
		host = net.JoinHostPort(name, strconv.Itoa(address.Port))
	}
	var links []link
	for _, invitation := range invitations {
		links = append(links, link{invitation.Reviewer, "http://" + host + invitation.Path})
	}
	if len(links) == 0 {
		links = []link{{URL: "http://" + host + "/"}}
	}
	if a.json {
		return printJSON(a.stdout, links...)
	}
	for _, link := range links {
		if link.Reviewer == "" {
			a.say("Open %s", link.URL)
		} else {
			a.say("For %s: %s", link.Reviewer, link.URL)
		}
	}
	return nil
}

func (a *app) reviewAutoCommand(work *string) *cobra.Command {
	var name string
	command := &cobra.Command{
		Use:   "auto",
		Short: "Let a different model review each pair in both orders; its reviews are marked model-labelled",
		Long: "Let a different model review each pair in both orders; its reviews are marked model-labelled.\n\n" +
			"It uses REVIEW_BASE_URL, REVIEW_MODEL and REVIEW_API_KEY, or else the dreamer's server.\n" +
			"It refuses the model that wrote the answers, and goes on from where it was stopped.",
		Example: "  dreamer review auto --work trial --model qwen3:32b",
		Args:    takes(),
		RunE: a.reviewing(work, func(ctx context.Context, study *review.Study, _ []string) error {
			log := a.logger()
			summary, err := study.Auto(ctx, name, func(so review.AutoSummary) {
				log.Info("reviewed", "pairs", so.Kept+so.Reviewed, "of", so.Pairs)
			})
			switch {
			case err != nil && summary.ModelCalls == 0:
			case a.json:
				err = errors.Join(err, printJSON(a.stdout, summary))
			default:
				a.say("%s has reviewed %d of %s, %d of them now, in %s. These reviews are model-labelled.", summary.Reviewer,
					summary.Kept+summary.Reviewed, text.Count(summary.Pairs, "pair"),
					summary.Reviewed, text.Count(summary.ModelCalls, "call"))
				if summary.SetAside > 0 {
					a.say("Set aside, because it failed on them in three runs: %s.", text.Count(summary.SetAside, "pair"))
				}
			}
			return err
		}),
	}
	command.Flags().StringVar(&name, "model", "", "ask the server for the model of this `NAME`")
	return command
}

func (a *app) reviewApplyCommand(work *string) *cobra.Command {
	return &cobra.Command{
		Use:     "apply",
		Short:   "Decide whether to switch memory on, and write memory_comparison.csv and report.html",
		Example: "  dreamer review apply --work trial",
		Args:    takes(),
		RunE: a.reviewing(work, func(_ context.Context, study *review.Study, _ []string) error {
			result, err := study.Apply()
			if err != nil {
				return err
			}
			if a.json {
				err = printJSON(a.stdout, result)
			} else {
				a.sayResult(result)
			}
			for _, note := range result.Notes {
				a.hint("%s", note)
			}
			for _, file := range result.Files {
				a.hint("Wrote %s", file)
			}
			return err
		}),
	}
}

func (a *app) sayResult(result review.Result) {
	section := func(heading string, lines []string) {
		a.sayIndented("", "", heading)
		for _, line := range lines {
			a.sayIndented("  ", "", line)
		}
	}
	advice := result.Advice
	section(advice.Headline, advice.Why)
	section("Next step", advice.Next)
	section("The rule", advice.Rule)
	section("What was found", slices.Concat(advice.Evidence, result.Sentences))
}
