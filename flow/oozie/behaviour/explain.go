package behaviour

import (
	"fmt"

	"flowrun/flow/oozie/el"
	"flowrun/flow/release"
)

// LackHelp is the help for a finding whose message comes from Lack.
const LackHelp = "stop using it; " +
	"if your server is newer or its vendor added this, set --server-version to that later release"

// Lack says that something needs a later release than r.
func Lack(r release.Release, what string, b release.Behaviour) string {
	return fmt.Sprintf("%s needs Oozie %s or later, and the server is %s", what, b.First(), r)
}

// Dialect is the language of the release's expressions.
func Dialect(r release.Release) el.Dialect {
	if r.Has(JasperEL) {
		return el.Jasper
	}
	return el.Commons
}

// SyntaxHelp is the help for a template that the release cannot parse.
func SyntaxHelp(r release.Release, source string) string {
	if r.Has(JasperEL) {
		const help = `to keep ${...} as text, write \${...}`
		if _, err := el.Commons.Parse(source); err == nil {
			return r.WithHint(help, JasperEL)
		}
		return help
	}
	if _, err := el.Jasper.Parse(source); err == nil {
		return Lack(r, "this form", JasperEL) + "; to keep ${...} as text, write ${'$'}{...}"
	}
	return "to keep ${...} as text, write ${'$'}{...}"
}
