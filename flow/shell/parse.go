package shell

import (
	"slices"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"flowrun/internal/lazyregexp"
)

// Parsed is what a shell script does, as far as its text shows.
type Parsed struct {
	// Calls are its simple commands at any depth, in the order in which they are written.
	Calls []Call
	// Words are all its words, wherever they stand, as in Call.Args.
	Words []string
	// Assigned holds the values that it gives each variable, and Read the variables that it expands.
	Assigned map[string][]string
	// Inherited is for a caller to fill with the variables of other files, weakest first. Expand falls back on them.
	Inherited []map[string][]string
	Read      map[string]bool
	// Plain means that the calls run one after another, as they are written: there is no condition,
	// loop, function or substitution, and nothing changes how a program is found.
	Plain bool
	// Err is the first syntax error. Calls then holds those of the statements before it.
	Err error
	// ParsedTo is the offset at which the last statement without an error ends.
	ParsedTo int
	Facts
}

// Call is a simple command, without a leading exec or command.
type Call struct {
	// Args have lost their quotes. What only the shell can expand stays as it is written.
	Args []string
	// Start and End are the offsets of the program's word in the script.
	Start, End int
	// Redirected are the files of its redirections.
	Redirected []string
	// Tested means that the script goes on in another way if it fails: it is a condition, or stands before ||.
	Tested bool
	// Decides means that it always runs, and that the script fails if it does.
	Decides bool
	Context
	// replaces means that it follows exec.
	replaces bool
}

// serverExpression is a ${a.b} or ${wf:id()} that a dry run or a check has left in place, and that no shell can parse.
var serverExpression = lazyregexp.New(`\$\{(?:\w+(?:\.\w+)+|[^{}$]*\w\([^{}]*)\}`)

// parseable replaces what the parser would refuse by as many harmless bytes, so that offsets stay true.
func parseable(script string) string {
	if strings.Contains(script, "${") {
		script = serverExpression().ReplaceAllStringFunc(script, func(expression string) string {
			return "${" + strings.Repeat("x", len(expression)-len("${}")) + "}"
		})
	}
	if utf8.ValidString(script) {
		return script
	}
	// A shell takes text in any encoding, GBK for one.
	ascii := []byte(script)
	for i, char := range ascii {
		if char >= utf8.RuneSelf {
			ascii[i] = 'x'
		}
	}
	return string(ascii)
}

// Parse reads a script as bash does.
func Parse(script string) Parsed {
	r := reader{script: script, Parsed: Parsed{Plain: true}}
	r.Assigned = map[string][]string{}
	r.Read = map[string]bool{}
	r.failingFunctions = map[string]bool{}
	var last *syntax.Stmt
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(parseable(script))) {
		if err != nil {
			r.Err = err
			r.Plain = false
			break
		}
		before := len(r.Calls)
		syntax.Walk(statement, r.walk)
		last = statement
		r.ParsedTo = min(int(statement.End().Offset()), len(script))
		if function, ok := statement.Cmd.(*syntax.FuncDecl); ok && function.Name != nil {
			returns := slices.ContainsFunc(r.Calls[before:], func(call Call) bool { return call.Args[0] == "return" })
			r.failingFunctions[function.Name.Value] = !returns && r.fails(function.Body)
		}
	}
	slices.SortStableFunc(r.Calls, func(a, b Call) int { return a.Start - b.Start })
	r.noteStatuses(last)
	return r.Parsed
}

type reader struct {
	Parsed
	script string
	// testedUntil is the offset at which the condition that is being read ends.
	testedUntil uint
	// frames are the nodes around the one that is being read, and context is that one's.
	frames           []frame
	context          Context
	failingFunctions map[string]bool
}

func (r *reader) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Stmt:
		r.Plain = r.Plain && !node.Negated
		if call, ok := node.Cmd.(*syntax.CallExpr); ok {
			r.addCall(call, node)
		}
	case *syntax.BinaryCmd:
		r.Plain = r.Plain && node.Op != syntax.OrStmt
		if node.Op == syntax.OrStmt {
			r.testedUntil = max(r.testedUntil, node.X.End().Offset())
		}
	case *syntax.IfClause:
		r.Plain = false
		r.testedUntil = max(r.testedUntil, node.ThenPos.Offset())
	case *syntax.Assign:
		r.Plain = r.Plain && (node.Name == nil || node.Name.Value != "PATH")
		if node.Name != nil && node.Value != nil {
			r.Assigned[node.Name.Value] = append(r.Assigned[node.Name.Value], r.unquote(node.Value.Parts, false))
		}
	case *syntax.Word:
		r.Words = append(r.Words, r.unquote(node.Parts, false))
	case *syntax.ParamExp:
		if node.Param != nil {
			r.Read[node.Param.Value] = true
		}
	case *syntax.WhileClause, *syntax.ForClause, *syntax.CaseClause, *syntax.FuncDecl,
		*syntax.Block, *syntax.Subshell, *syntax.CmdSubst, *syntax.ProcSubst:
		r.Plain = false
	}
	return true
}

func (r *reader) addCall(expression *syntax.CallExpr, statement *syntax.Stmt) {
	words := withoutPrefix(expression.Args)
	if len(words) == 0 {
		return
	}
	call := Call{Start: int(words[0].Pos().Offset()), End: int(words[0].End().Offset())}
	call.Context = frame{statement, r.context}.inside(expression)
	call.replaces = programOf(expression) == "exec" && len(words) < len(expression.Args)
	call.Tested = uint(call.Start) < r.testedUntil
	call.Args = r.unquoteAll(words)
	for _, redirection := range statement.Redirs {
		call.Redirected = append(call.Redirected, r.unquote(redirection.Word.Parts, false))
	}
	switch call.Args[0] {
	case ".", "source", "eval", "alias":
		r.Plain = false
	}
	r.Calls = append(r.Calls, call)
}

// withoutPrefix drops a leading exec or command.
func withoutPrefix(words []*syntax.Word) []*syntax.Word {
	for len(words) > 1 && (words[0].Lit() == "exec" || words[0].Lit() == "command") &&
		!strings.HasPrefix(words[1].Lit(), "-") {
		words = words[1:]
	}
	return words
}

func (r *reader) unquote(parts []syntax.WordPart, inQuotes bool) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(unescape(r.source(part.Pos(), part.End()), inQuotes))
		case *syntax.SglQuoted:
			_, inside, _ := strings.Cut(r.source(part.Left, part.Right), "'")
			text.WriteString(inside)
		case *syntax.DblQuoted:
			text.WriteString(r.unquote(part.Parts, true))
		default:
			text.WriteString(r.source(part.Pos(), part.End()))
		}
	}
	return text.String()
}

func (r *reader) source(from, to syntax.Pos) string { return r.script[from.Offset():to.Offset()] }

// unescape drops the backslashes that a shell drops. In double quotes it keeps most.
func unescape(text string, inQuotes bool) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!inQuotes || strings.IndexByte("$`\"\\\n", text[i+1]) >= 0) {
			i++
			if text[i] == '\n' {
				continue
			}
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

var (
	variable  = lazyregexp.New(`\$(\w+)|\$\{(\w+)\}`)
	expansion = lazyregexp.New("\\$\\w+|\\$\\{[^}]*\\}|\\$\\(.*\\)|`.*`")
)

// Expand gives each variable of a word that the script sets just once its value.
func (p Parsed) Expand(word string) string {
	const deepest, longest = 5, 4096
	for depth := 0; depth < deepest && len(word) < longest && strings.Contains(word, "$"); depth++ {
		word = variable().ReplaceAllStringFunc(word, func(reference string) string {
			if values := p.valuesOf(strings.Trim(reference, "${}")); len(values) == 1 && len(values[0]) < longest {
				return values[0]
			}
			return reference
		})
	}
	return word
}

func (p Parsed) valuesOf(name string) []string {
	values, isSet := p.Assigned[name]
	for i := len(p.Inherited) - 1; i >= 0 && !isSet; i-- {
		values, isSet = p.Inherited[i][name]
	}
	return values
}

// Glob turns a word into a pattern for what it may expand to: what Expand leaves becomes a star.
func (p Parsed) Glob(word string) string {
	word = p.Expand(word)
	if !strings.ContainsAny(word, "$`") {
		return word
	}
	return expansion().ReplaceAllString(word, "*")
}
