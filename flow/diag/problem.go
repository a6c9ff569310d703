package diag

import "fmt"

// Problem is a failure with its position, if it has one, and advice on how to fix it.
type Problem struct {
	Pos     Pos
	Message string
	Help    string
	// Local means that this machine, or flowrun, lacks something that the server has.
	Local bool
	// UsersFile means that what it lacks should be in the project or a mapped folder.
	UsersFile bool
	// UsersScript means that it is also one that people write, which no build or administrator adds.
	UsersScript bool
}

// Problemf makes a Problem.
func Problemf(pos Pos, format string, args ...any) *Problem {
	return &Problem{Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// WithHelp sets the text that tells the user how to fix it.
func (p *Problem) WithHelp(format string, args ...any) *Problem {
	p.Help = fmt.Sprintf(format, args...)
	return p
}

// WithLocalCause sets Local.
func (p *Problem) WithLocalCause() *Problem {
	p.Local = true
	return p
}

// IsOnlyLocal reports whether the server would not have had the problem, which may be nil.
// A file that the user should have provided is probably missing there too.
func (p *Problem) IsOnlyLocal() bool { return p != nil && p.Local && !p.UsersFile }

func (p *Problem) Error() string {
	if p.Pos.File == "" {
		return p.Message
	}
	return p.Pos.String() + ": " + p.Message
}
