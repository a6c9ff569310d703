package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"flowrun/internal/output/console"
	"flowrun/internal/output/jsonout"
	"flowrun/internal/record"
	"flowrun/internal/session"
)

type cleanOptions struct {
	keep                   int
	olderThan              *string
	keepGiven, all, dryRun bool
}

func cleanCommand(c *invocation) *command {
	o := &cleanOptions{keep: 20}
	return &command{
		name:    "clean",
		summary: "remove old runs, with their logs and files",
		description: `A run in progress always stays.

Examples:
  flowrun clean
  flowrun clean --older-than 7d --dry-run`,
		flags: append([]flag{
			countFlag(&o.keep, "keep", 0, "keep the N newest runs").tellGiven(&o.keepGiven),
			optionalFlag(&o.olderThan, "older-than", "DURATION",
				"go by age instead: remove the runs that ended more than DURATION ago, such as 12h or 7d"),
			switchFlag(&o.all, "all", "remove every run"),
			switchFlag(&o.dryRun, "dry-run", "say what would be removed", "n"),
		}, c.outputFlags()...),
		run: func() error { return c.clean(o) },
	}
}

func (c *invocation) clean(o *cleanOptions) error {
	retention, err := o.retention()
	if err != nil {
		return err
	}
	home, err := record.FindHome(c.getenv)
	if err != nil {
		return err
	}
	cleaning, freed, err := session.Clean(home, retention, o.dryRun)
	switch {
	case cleaning == nil:
		return err
	case c.json():
		return cmp.Or(jsonout.Cleaned(c.Stdout, *cleaning, freed), err)
	}
	return cmp.Or(c.print(console.Cleaned(*cleaning, freed, o.dryRun)), err)
}

func (o *cleanOptions) retention() (record.Retention, error) {
	switch {
	case o.all && (o.keepGiven || o.olderThan != nil):
		err := errors.New("--all removes every run, so it cannot be used with --keep or --older-than")
		return record.Retention{}, err
	case o.all:
		return record.Retention{}, nil
	case o.olderThan == nil:
		return record.Retention{Keep: o.keep}, nil
	}
	age, err := parseAge(*o.olderThan)
	retention := record.Retention{Before: time.Now().Add(-age)}
	if o.keepGiven {
		retention.Keep = o.keep
	}
	return retention, err
}

// parseAge also knows days, which Go's durations do not.
func parseAge(text string) (time.Duration, error) {
	duration := text
	if count, found := strings.CutSuffix(text, "d"); found {
		if days, err := strconv.ParseUint(count, 10, 32); err == nil {
			duration = fmt.Sprint(days*24, "h")
		}
	}
	age, err := time.ParseDuration(duration)
	if err != nil || age < 0 {
		return 0, fmt.Errorf("--older-than takes a time with its unit, such as 12h or 7d, not %q", text)
	}
	return age, nil
}
