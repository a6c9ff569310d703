package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"flowrun/internal/engine"
)

func dateFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "from-date", Usage: "start at `DATE`, such as 2020-06-26 or 2020-06-26T08:00Z"},
		&cli.StringFlag{Name: "to-date", Usage: "end with `DATE`, which is included"},
	}
}

// timeFlag reads a flag's time or date, and also returns true for a date.
func (c call) timeFlag(name string, zone *time.Location) (at time.Time, isDate bool, err error) {
	if at, isDate, err = engine.ParseTime(c.flags.String(name), zone); err != nil {
		err = fmt.Errorf("--%s: %w", name, err)
	}
	return at, isDate, err
}

func (c call) period(zone *time.Location) (period engine.Period, err error) {
	if c.flags.IsSet("from-date") {
		if period.From, _, err = c.timeFlag("from-date", zone); err != nil {
			return period, err
		}
	}
	if c.flags.IsSet("to-date") {
		last, isDate, err := c.timeFlag("to-date", zone)
		if period.To = last.Add(time.Second); isDate {
			period.To = last.AddDate(0, 0, 1)
		}
		if err == nil && !period.To.After(period.From) {
			err = errors.New("--to-date is before --from-date")
		}
		return period, err
	}
	return period, nil
}
