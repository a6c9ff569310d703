package cron

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"flowrun/internal/lazyregexp"
)

const (
	unixFields = 5
	layout     = "second minute hour day-of-month month day-of-week [year]"
)

// tooFewFields explains a short expression, which is most often Unix cron.
func tooFewFields(words []string) error {
	if len(words) == 0 {
		return errors.New("the expression is empty; Quartz needs " + layout)
	}
	if strings.HasPrefix(words[0], "@") {
		if quartz, ok := fromShortcut(words[0]); ok {
			return fmt.Errorf("%q is Unix cron, which Quartz does not read; write %q", words[0], quartz)
		}
		return fmt.Errorf("%q is not a Quartz expression, which needs %s", words[0], layout)
	}
	if len(words) == unixFields {
		quartz := fromUnix(words)
		if _, err := Parse(quartz); err == nil {
			return fmt.Errorf("this is Unix cron with five fields, but Quartz needs a seconds field first; write %q",
				quartz)
		}
	}
	return fmt.Errorf("only %d of the 6 fields are there; Quartz needs %s", len(words), layout)
}

func fromShortcut(name string) (string, bool) {
	quartz, ok := map[string]string{
		"@hourly":   "0 0 * * * ?",
		"@daily":    "0 0 0 * * ?",
		"@midnight": "0 0 0 * * ?",
		"@weekly":   "0 0 0 ? * SUN",
		"@monthly":  "0 0 0 1 * ?",
		"@yearly":   "0 0 0 1 1 ?",
		"@annually": "0 0 0 1 1 ?",
	}[strings.ToLower(name)]
	return quartz, ok
}

// fromUnix rewrites five Unix fields. If both days are given there is no Quartz
// form, and the result does not parse.
func fromUnix(words []string) string {
	minute, hour, dayOfMonth, month, dayOfWeek := words[0], words[1], words[2], words[3], words[4]
	switch {
	case dayOfWeek == "*" && dayOfMonth != "?":
		dayOfWeek = "?"
	case dayOfWeek != "?" && dayOfMonth == "*":
		dayOfMonth = "?"
	}
	return strings.Join([]string{"0", minute, hour, dayOfMonth, month, fromUnixWeekdays(dayOfWeek)}, " ")
}

var unixWeekdayPattern = lazyregexp.New(`0-7|[/#]?\d+`)

// fromUnixWeekdays renumbers weekdays: Sunday is 0 or 7 in Unix and 1 in Quartz.
func fromUnixWeekdays(text string) string {
	return unixWeekdayPattern().ReplaceAllStringFunc(text, func(match string) string {
		if match == "0-7" {
			return "1-7"
		}
		day, err := strconv.Atoi(match)
		if err != nil || day > daysInWeek {
			return match
		}
		return strconv.Itoa(day%daysInWeek + 1)
	})
}
