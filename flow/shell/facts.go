package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Facts are what the checks of a script ask about.
type Facts struct {
	// BashOnly holds the offsets of what a POSIX sh lacks, and Background those of the statements that end in &.
	BashOnly, Background []int
	// Probed are the words that it tests, as in [ -f WORD ].
	Probed []string
	Writes []Write
	// Functions are the names of those that it defines.
	Functions []string
	// AlwaysFails means that no way through it ends with status 0.
	AlwaysFails bool
	// MayExit means that it can end with status 0 before its last statement.
	MayExit bool
}

// Write is a redirection of output to a file.
type Write struct {
	File    string
	Appends bool
	// Text is what an echo or a here-document writes, as in Call.Args, or "" for any other command.
	// Source is the same as it is written, at Offset.
	Text, Source string
	Offset       int
}

func (r *reader) noteFacts(node syntax.Node) {
	if isBashOnly(node) {
		r.BashOnly = append(r.BashOnly, int(node.Pos().Offset()))
	}
	switch node := node.(type) {
	case *syntax.Stmt:
		if node.Background && !r.context.captured {
			r.Background = append(r.Background, int(node.Pos().Offset()))
		}
		r.noteWrites(node)
	case *syntax.FuncDecl:
		if node.Name != nil {
			r.Functions = append(r.Functions, node.Name.Value)
		}
	case *syntax.UnaryTest:
		if word, ok := node.X.(*syntax.Word); ok {
			r.Probed = append(r.Probed, r.unquote(word.Parts, false))
		}
	case *syntax.CallExpr:
		if program := programOf(node); program == "[" || program == "test" {
			r.Probed = append(r.Probed, r.unquoteAll(node.Args[1:])...)
		}
	}
}

func programOf(call *syntax.CallExpr) string {
	if len(call.Args) == 0 {
		return ""
	}
	return call.Args[0].Lit()
}

func (r *reader) unquoteAll(words []*syntax.Word) (texts []string) {
	for _, word := range words {
		texts = append(texts, r.unquote(word.Parts, false))
	}
	return texts
}

func isBashOnly(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.TestClause, *syntax.CStyleLoop, *syntax.ArrayExpr, *syntax.ProcSubst, *syntax.ArithmCmd,
		*syntax.LetClause:
		return true
	case *syntax.FuncDecl:
		return node.RsrvWord
	case *syntax.DeclClause:
		return node.Variant.Value == "declare" || node.Variant.Value == "typeset"
	case *syntax.Redirect:
		return node.Op == syntax.WordHdoc
	case *syntax.ParamExp:
		// ${hivevar:day} only looks like a slice, and bash would do no better with it.
		isForHive := node.Param != nil && strings.HasPrefix(node.Param.Value, "hive")
		return node.Slice != nil && !isForHive || node.Repl != nil || node.Index != nil
	case *syntax.CallExpr:
		return slices.Contains([]string{"source", "pushd", "shopt", "mapfile"}, programOf(node))
	}
	return false
}

func (r *reader) noteWrites(statement *syntax.Stmt) {
	for _, redirect := range statement.Redirs {
		appends := redirect.Op == syntax.AppOut || redirect.Op == syntax.AppAll
		if !appends && redirect.Op != syntax.RdrOut && redirect.Op != syntax.RdrAll {
			continue
		}
		write := Write{File: r.unquote(redirect.Word.Parts, false), Appends: appends}
		if words := printedWords(statement); len(words) > 0 && (redirect.N == nil || redirect.N.Value == "1") {
			write.Offset = int(words[0].Pos().Offset())
			write.Source = r.source(words[0].Pos(), words[len(words)-1].End())
			write.Text = strings.Join(r.unquoteAll(words), " ")
		}
		r.Writes = append(r.Writes, write)
	}
}

// printedWords returns the arguments of an echo, or the here-document of a cat.
func printedWords(statement *syntax.Stmt) []*syntax.Word {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok {
		return nil
	}
	if programOf(call) == "echo" {
		words := call.Args[1:]
		for len(words) > 0 && strings.HasPrefix(words[0].Lit(), "-") {
			words = words[1:]
		}
		return words
	}
	for _, redirect := range statement.Redirs {
		if redirect.Hdoc != nil && programOf(call) == "cat" && len(call.Args) == 1 {
			return []*syntax.Word{redirect.Hdoc}
		}
	}
	return nil
}

// noteStatuses works out, once all is read, whose failure is the script's. last is its last statement.
func (r *reader) noteStatuses(last *syntax.Stmt) {
	stopsAtFailure, mayHaveSucceeded := false, false
	for i := range r.Calls {
		call := &r.Calls[i]
		isLast := r.Err == nil && call.Start >= int(last.Pos().Offset())
		call.Decides = (isLast || stopsAtFailure) && !mayHaveSucceeded && !call.Conditional && !call.statusLost
		switch program := call.Args[0]; {
		case program == "set" && len(call.Args) > 1 && strings.Contains(call.Args[1], "e"):
			stopsAtFailure = call.Args[1][0] == '-' && call.Args[1] != "--" && !call.Conditional
		case program == "return" && !call.InFunction:
			mayHaveSucceeded = true
		case program == "trap" && strings.Contains(strings.Join(call.Args, " "), "exit"):
			mayHaveSucceeded = true
		case (program == "exit" || call.replaces && !isLast) && call.SubshellEnd == 0 && !isFailure(call.Args):
			mayHaveSucceeded = true
		}
		r.AlwaysFails = r.AlwaysFails || isFailure(call.Args) && !mayHaveSucceeded &&
			(call.Decides || call.Args[0] == "exit" && call.Context == Context{})
	}
	r.MayExit = mayHaveSucceeded
	r.AlwaysFails = r.AlwaysFails || r.Err == nil && last != nil && !mayHaveSucceeded && r.fails(last)
}

// fails reports whether a statement always ends with a status other than 0.
func (r *reader) fails(statement *syntax.Stmt) bool {
	return !statement.Negated && !statement.Background && r.commandFails(statement.Cmd)
}

func (r *reader) commandFails(command syntax.Command) bool {
	endsFailing := func(list []*syntax.Stmt) bool { return len(list) > 0 && r.fails(list[len(list)-1]) }
	switch command := command.(type) {
	case *syntax.CallExpr:
		return isFailure(r.unquoteAll(command.Args)) || r.failingFunctions[programOf(command)]
	case *syntax.Block:
		return endsFailing(command.Stmts)
	case *syntax.Subshell:
		return endsFailing(command.Stmts)
	case *syntax.IfClause:
		isElse := len(command.Cond) == 0
		return endsFailing(command.Then) && (isElse || command.Else != nil && r.commandFails(command.Else))
	case *syntax.BinaryCmd:
		return r.fails(command.Y) && (command.Op != syntax.OrStmt || r.fails(command.X))
	}
	return false
}

// isFailure reports whether a command is false, or an exit with a fixed status other than 0.
func isFailure(args []string) bool {
	if len(args) == 2 && args[0] == "exit" {
		status, err := strconv.Atoi(args[1])
		return err == nil && status%256 != 0
	}
	return len(args) == 1 && path.Base(args[0]) == "false"
}
