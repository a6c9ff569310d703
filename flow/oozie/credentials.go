package oozie

import (
	"cmp"
	"slices"
	"strings"

	"flowrun/flow/diag"
	"flowrun/flow/oozie/behaviour"
	"flowrun/internal/phrase"
)

// unknownCredential finds a name in an action's cred attribute that the workflow does not define.
// If that does not fail the action, the action starts without the credential.
func (r *resolver) unknownCredential() (problem *diag.Problem, fails bool) {
	const skipKey = "oozie.credentials.skip"
	attr, _ := r.node.element.Attr("cred")
	if attr.Value == "" {
		return nil, false
	}
	skips := strings.EqualFold(cmp.Or(r.Config.Value(skipKey), r.job.Conf.Value(skipKey)), "true")
	if skips && r.job.has(behaviour.CredentialChecked) {
		return nil, false
	}
	section := r.job.root.Child("credentials")
	var defined []string
	for _, credential := range section.All("credential") {
		defined = append(defined, credential.Value("name"))
	}
	// The server neither evaluates nor trims these names.
	for name := range strings.SplitSeq(strings.TrimRight(attr.Value, ","), ",") {
		if slices.ContainsFunc(defined, func(known string) bool { return strings.EqualFold(known, name) }) {
			continue
		}
		const message = "the workflow defines no credential %q%s"
		problem = diag.Problemf(attr.Pos, message, name, phrase.DidYouMean(name, defined)).
			WithHelp("name one from this workflow's <credentials>, with no space after a comma and no variable")
		return problem, section != nil && r.job.has(behaviour.CredentialChecked)
	}
	return nil, false
}

func (t *linter) checkCredentials(r *resolver) {
	switch problem, fails := r.unknownCredential(); {
	case fails:
		t.Error(diag.RuleUnknownCredential, problem.Pos, "%s (%s)", problem.Message, codeCredential).Help = problem.Help
	case problem != nil:
		const message = "%s; the action starts without it"
		t.Warn(diag.RuleUnknownCredential, problem.Pos, message, problem.Message).Help = problem.Help
	}
}
