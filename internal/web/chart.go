package web

import (
	_ "embed"
	"fmt"
	"html/template"
	"strings"
)

//go:embed templates/charts.html
var chartTemplates string

var charts = template.Must(template.New("charts").Parse(chartTemplates))

// Tone is a colour that follows the light or dark theme.
type Tone string

// The tones. Accent and Warn can be told apart with any colour vision.
const (
	Accent  Tone = "accent"
	Good    Tone = "good"
	Warn    Tone = "warn"
	Bad     Tone = "bad"
	Neutral Tone = "neutral"
)

// Bar is a value of zero or more. Text is how the value is written.
type Bar struct {
	Label, Text string
	Value       float64
	Tone        Tone
}

// Bars is a chart of labelled horizontal bars.
type Bars struct {
	Title string
	Bars  []Bar
	// Full is the value of a whole bar; zero means the largest.
	Full float64
}

// SVG draws the chart. Like the others, it names its values in words for a screen reader.
func (c Bars) SVG() (template.HTML, error) {
	const rowHeight = 42
	type row struct {
		Bar
		Y     int
		Width string
	}
	full := c.Full
	for _, bar := range c.Bars {
		full = max(full, bar.Value)
	}
	rows := make([]row, len(c.Bars))
	for i, bar := range c.Bars {
		rows[i] = row{bar, i * rowHeight, share(bar.Value, full)}
	}
	return draw("bars", struct {
		Title  string
		Height int
		Rows   []row
	}{c.Title, len(rows) * rowHeight, rows})
}

// Interval is a chart of an estimate and its range, on an axis from -Reach to +Reach.
type Interval struct {
	// Title must give the figures too.
	Title                      string
	Estimate, Low, High, Reach float64
	// Left and Right name the ends of the axis.
	Left, Right string
}

// SVG draws the chart.
func (c Interval) SVG() (template.HTML, error) {
	at := func(value float64) string { return share(value+c.Reach, 2*c.Reach) }
	return draw("interval", struct {
		Interval
		At, From, To string
	}{c, at(c.Estimate), at(c.Low), at(c.High)})
}

// Series is one layer of [Columns], with a value of zero or more for each of its labels.
type Series struct {
	Name   string
	Tone   Tone
	Values []float64
}

// Columns is a chart of stacked columns, such as one a day. The axis names the first and the last.
type Columns struct {
	Title  string
	Labels []string
	Series []Series
}

// SVG draws the chart and its key.
func (c Columns) SVG() (template.HTML, error) {
	type block struct {
		X, Y, Width, Height, Text string
		Tone                      Tone
	}
	totals := make([]float64, len(c.Labels))
	tallest := 0.0
	for _, series := range c.Series {
		if len(series.Values) != len(c.Labels) {
			return "", fmt.Errorf("chart %q: %s has %d values for %d labels", c.Title, series.Name, len(series.Values), len(c.Labels))
		}
		for i, value := range series.Values {
			totals[i] += value
			tallest = max(tallest, totals[i])
		}
	}
	var blocks []block
	var first, last string
	slots := float64(len(c.Labels))
	for i, label := range c.Labels {
		if i == 0 {
			first = label
		} else {
			last = label
		}
		top := tallest
		for _, series := range c.Series {
			if value := series.Values[i]; value > 0 {
				top -= value
				blocks = append(blocks, block{
					X:      share(float64(i)+0.1, slots),
					Y:      share(top, tallest),
					Width:  share(0.8, slots),
					Height: share(value, tallest),
					Text:   fmt.Sprintf("%s, %s: %.10g", label, series.Name, value),
					Tone:   series.Tone,
				})
			}
		}
	}
	return draw("columns", struct {
		Columns
		Tallest, First, Last string
		Blocks               []block
	}{c, fmt.Sprintf("%.10g", tallest), first, last, blocks})
}

func share(part, whole float64) string {
	if whole <= 0 {
		return "0%"
	}
	return fmt.Sprintf("%.2f%%", 100*min(max(part/whole, 0), 1))
}

func draw(name string, data any) (template.HTML, error) {
	var out strings.Builder
	err := charts.ExecuteTemplate(&out, name, data)
	return template.HTML(out.String()), err // html/template has escaped it
}
