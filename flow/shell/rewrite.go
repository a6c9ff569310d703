package shell

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The first arguments with which a rewritten script asks the dispatcher for text, not to run a command.
// The last argument is $?, with which the dispatcher exits, so that the code finds it as it was.
const (
	// AskSource is answered with the file to source in place of the one that follows.
	AskSource = "--source"
	// AskEval is answered with the code that follows, rewritten.
	AskEval = "--eval"
	// AskPath is answered with the local path for the one that follows.
	AskPath = "--path"
)

// Rewriting says how a script is changed so that a dispatcher sees what it starts.
type Rewriting struct {
	// Dispatcher is the program that is put in front of a command, and that decides what really runs.
	Dispatcher string
	// NeedsDispatcher reports whether a command whose program is written out must go through the dispatcher.
	NeedsDispatcher func(args []string) bool
	// PathFirst goes in front of each value that the script gives PATH. SetsPath also puts it there at the start.
	PathFirst string
	SetsPath  bool
	// MapPrefix returns the local path for the first length bytes of text, or a length of 0. It is nil without paths.
	MapPrefix func(text string) (local string, length int)
	// Name is the file's own, which the copy must go on seeing as $0 and BASH_SOURCE. It is "" for code in no file.
	Name string
	// Nested means that the code runs in the shell of a script that was rewritten too, as a sourced file does.
	Nested bool
	// Tested means that whoever starts the code may go on in another way if it fails.
	Tested bool
}

// PathEdges are the characters at which a path can start or end inside a longer word.
const PathEdges = " \t\n=:,;'\"()<>|&@#"

// BashSuffix follows the dispatcher's name in that of its bash version, which passes on exported functions.
const BashSuffix = "bash"

// dispatchFunction is for a program that is known only at run time, and so may be a function or a built-in.
// Other bare names need no dispatcher, as PATH leads to the stand-ins.
const dispatchFunction = `_flowrun() { case ${1-} in ` +
	`*/*|*.sh|*.py|sh|[bd]ash|[kz]sh|python*|perl|ruby|node|php|Rscript|` +
	`nohup|setsid|nice|ionice|time|stdbuf|env|xargs|sudo|timeout|flock|find|` +
	`ssh|sshpass|pssh|pdsh|su|runuser|docker|podman|kubectl|parallel|watch) %[1]s "$@";; ` +
	`eval) _flowrun_status=$?; shift; ` +
	`_flowrun_code=$(%[1]s ` + AskEval + ` "$@" "$_flowrun_status") && :; eval "$_flowrun_code";; ` +
	`.|source) _flowrun_file=$(%[1]s ` + AskSource + ` "$2" 0); shift 2; . "$_flowrun_file";; ` +
	`--exported) case ${PATH-} in %[2]s:*) ;; *) PATH=%[2]s:${PATH-};; esac; return "$2";; ` +
	`exec) shift; exec %[1]s "$@";; ` +
	`command) case ${2-} in */*) shift; %[1]s "$@";; *) "$@";; esac;; ` +
	`*) "$@";; esac; }; `

// Rewrite returns a script with every line in its place. parsed must be what Parse made of it, without an error.
func Rewrite(script string, parsed Parsed, how Rewriting) (string, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(parseable(script)), "")
	if err != nil || len(file.Stmts) == 0 {
		return script, err
	}
	w := &rewriter{
		Rewriting: how, reader: reader{Parsed: parsed, script: script},
		functions: map[string]bool{}, unmapped: map[*syntax.Word]bool{},
	}
	w.dispatcher = Quote(how.Dispatcher) + "${_flowrun_twin-}"
	w.sourceVariable = fmt.Sprintf("_flowrun_%x", crc32.ChecksumIEEE([]byte(how.Name)))
	for _, name := range parsed.Functions {
		w.functions[name] = true
	}
	syntax.Walk(file, w.visit)
	start := int(file.Stmts[0].Pos().Offset())
	edits := append([]edit{{start, start, w.prelude()}}, w.edits...)
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var out strings.Builder
	from := 0
	for _, e := range edits {
		if e.start >= from {
			out.WriteString(script[from:e.start] + e.text)
			from = e.end
		}
	}
	return out.String() + script[from:], nil
}

// edit replaces the bytes from start up to end.
type edit struct {
	start, end int
	text       string
}

type rewriter struct {
	Rewriting
	reader
	dispatcher, sourceVariable string
	functions                  map[string]bool
	// unmapped are the words whose paths stay: those for another host, and those that were seen to already.
	unmapped map[*syntax.Word]bool
	edits    []edit

	usesFunction, usesZero, usesSource bool
}

func (w *rewriter) insert(at syntax.Pos, text string) {
	offset := int(at.Offset())
	// Inside backquotes, the parser counts the backslash that escapes one of these to what comes before it.
	if offset < len(w.script) && strings.IndexByte("`$\"", w.script[offset]) >= 0 {
		offset = len(strings.TrimRight(w.script[:offset], `\`))
	}
	w.edits = append(w.edits, edit{offset, offset, text})
}

// prelude goes before the first statement, on its line. Nested code gets what it needs from the script around it,
// since a trap must find $? as it was. The variables are exported for the functions that may be.
func (w *rewriter) prelude() (text string) {
	switch {
	case w.usesZero && !w.Nested && w.Name == "":
		text += `export _flowrun_0="$0"; `
	case w.usesZero && !w.Nested:
		text += "export _flowrun_0=" + Quote(w.Name) + "; "
	}
	if w.usesSource {
		text += "export " + w.sourceVariable + "=" + Quote(w.Name) + "; "
	}
	if w.usesFunction && !w.Nested {
		text += fmt.Sprintf(dispatchFunction, w.dispatcher, Quote(w.PathFirst))
	}
	if w.SetsPath {
		text += "PATH=" + Quote(w.PathFirst) + ":$PATH; "
	}
	return text
}

func (w *rewriter) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.CallExpr:
		w.visitCall(node.Args)
	case *syntax.Assign:
		if node.Name != nil && node.Name.Value == "PATH" && node.Value != nil && !node.Append {
			w.insert(node.Value.Pos(), Quote(w.PathFirst)+":")
		}
	case *syntax.DeclClause:
		w.visitDeclaration(node)
	case *syntax.ParamExp:
		w.visitParameter(node)
	case *syntax.Redirect:
		w.visitRedirect(node)
	case *syntax.Word:
		if !w.unmapped[node] {
			w.mapParts(node.Parts, 0, true)
		}
	}
	return true
}

// visitDeclaration takes export, declare and the like.
func (w *rewriter) visitDeclaration(d *syntax.DeclClause) {
	var options string
	var computed bool
	for _, arg := range d.Args {
		if arg.Name != nil || arg.Value == nil {
			continue
		}
		if text := arg.Value.Lit(); strings.HasPrefix(text, "-") {
			options += text
		} else if text == "" {
			computed = true
		}
	}
	switch exports := d.Variant.Value == "export" || strings.Contains(options, "x"); {
	case !exports || strings.ContainsAny(options, "np"):
	case strings.Contains(options, "f"):
		w.usesFunction = true
		w.insert(d.End(), " _flowrun && export _flowrun_twin="+BashSuffix)
	case computed:
		// As in export $(cat .env), which may set PATH.
		w.usesFunction = true
		w.insert(d.Pos(), "{ ")
		w.insert(d.End(), "; _flowrun --exported $?; }")
	}
}

func (w *rewriter) visitCall(all []*syntax.Word) {
	words := withoutPrefix(all)
	if len(words) == 0 {
		return
	}
	if len(words) > 2 && words[1].Lit() == "--" && IsBuiltIn(words[0].Lit()) {
		words = slices.Concat(words[:1], words[2:])
	}
	args := w.unquoteAll(words)
	hasOperand := len(words) > 1 && !strings.HasPrefix(args[1], "-")
	switch program := args[0]; {
	case w.functions[program] && len(words) == len(all):
	case program == "_flowrun":
		// The text of a function was handed to another shell.
		w.usesFunction = true
	case (program == "." || program == "source") && hasOperand:
		w.ask(AskSource, words[1], words[1])
	case program == "eval" && len(words) > 1:
		w.ask(AskEval, words[1], words[len(words)-1])
	case program == "trap" && hasOperand && len(words) > 2 && args[1] != "":
		w.ask(AskEval, words[1], words[1])
	case (program == "cd" || program == "pushd") && hasOperand && w.MapPrefix != nil && strings.Contains(args[1], "$"):
		w.ask(AskPath, words[1], words[1])
	default:
		w.visitProgram(words, args, len(words) < len(all))
	}
}

// visitProgram takes a command that is no built-in of interest. external means that it cannot be a function.
func (w *rewriter) visitProgram(words []*syntax.Word, args []string, external bool) {
	program := w.Glob(args[0])
	switch {
	case !strings.ContainsAny(args[0], "$`"):
		if w.NeedsDispatcher(args) {
			w.insert(words[0].Pos(), w.dispatcher+" ")
		}
	case external || strings.Contains(strings.Fields(program + " -")[0], "/"):
		w.insert(words[0].Pos(), w.dispatcher+" ")
	default:
		w.usesFunction = true
		w.insert(words[0].Pos(), "_flowrun ")
	}
	for _, word := range words[1:] {
		if path.Base(program) == "ssh" {
			// What follows is for another machine.
			w.unmapped[word] = true
		} else {
			w.mapComposed(word)
		}
	}
}

// ask puts the dispatcher's answer in place of some words.
func (w *rewriter) ask(question string, first, last *syntax.Word) {
	if question != AskPath {
		w.usesZero = true
		w.usesFunction = true
	}
	w.insert(first.Pos(), `"$(`+w.dispatcher+" "+question+" ")
	// With && a status other than 0 sets off no trap.
	w.insert(last.End(), ` "$?" && :)"`)
}

func (w *rewriter) visitRedirect(r *syntax.Redirect) {
	if r.Op != syntax.Hdoc && r.Op != syntax.DashHdoc {
		w.mapComposed(r.Word)
		return
	}
	w.unmapped[r.Word] = true
	if r.Hdoc != nil {
		w.unmapped[r.Hdoc] = true
		w.mapParts(r.Hdoc.Parts, hereDocument, true)
	}
}

// visitParameter makes $0 and BASH_SOURCE name the original, so that a script still finds its neighbours.
func (w *rewriter) visitParameter(p *syntax.ParamExp) {
	if p.Repl != nil {
		w.unmapped[p.Repl.Orig] = true
	}
	if p.Param == nil || w.Name == "" && !w.Nested {
		return
	}
	index, indexed := p.Index.(*syntax.Word)
	var variable string
	switch {
	case p.Param.Value == "0":
		w.usesZero = true
		variable = "_flowrun_0"
	case p.Param.Value == "BASH_SOURCE" && w.Name != "" && (p.Index == nil || indexed && index.Lit() == "0"):
		w.usesSource = true
		variable = w.sourceVariable
	default:
		return
	}
	if p.Short {
		variable = "{" + variable + "}"
	}
	start := int(p.Param.Pos().Offset())
	w.edits = append(w.edits, edit{start, start + len(p.Param.Value), variable})
}
