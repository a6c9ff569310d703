package azkaban

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"flowrun/flow/diag"
	"flowrun/flow/shell"
	"flowrun/internal/lazyregexp"
	"flowrun/internal/phrase"
)

// ShellOnlySyntax is a piece of a command that only a shell would understand.
type ShellOnlySyntax struct {
	// Excerpt is the text to point at.
	Excerpt string
	message string
	// Unstartable means that the server cannot even start the command.
	Unstartable bool
	// script, if set, is the part of the command that belongs in quotes.
	script string
}

// Explain returns the problem. Its help has the line to write instead, made from the command as it was written.
func (s *ShellOnlySyntax) Explain(pos diag.Pos, written string) *diag.Problem {
	if s.script != "" {
		help := "put the whole script in quotes: -c " + quoteForServer(phrase.Shorten(s.script, 200))
		return &diag.Problem{Pos: pos, Message: s.message, Help: help}
	}
	script := strings.TrimSpace(written)
	program := "sh"
	if len(shell.Parse(script).BashOnly) > 0 {
		program = "bash"
	}
	help := "write: " + program + " -c " + quoteForServer(script)
	if HoldsProperties(pos.File) {
		help = strings.ReplaceAll(help, `\`, `\\`)
	}
	if strings.Contains(script, "\n") || len(script) > 300 {
		help = fmt.Sprintf("wrap the whole command in %s -c '...', or move it into a script and run: %[1]s script.sh",
			program)
	}
	return &diag.Problem{Pos: pos, Message: "the server starts no shell, so " + s.message, Help: help}
}

func quoteForServer(script string) string {
	if strings.Contains(script, "'") && !strings.Contains(script, `"`) {
		return `"` + script + `"`
	}
	return "'" + strings.ReplaceAll(script, "'", `'"'"'`) + "'"
}

var (
	assignment    = lazyregexp.New(`^[A-Za-z_]\w*=`)
	wordOperator  = lazyregexp.New(`^(?:\d?>>?(?:&\d)?|&>>?|<<?|\|\|?|&$|;$)|&&|\|\||;$`)
	gluedOperator = lazyregexp.New(`>>?|[|;]`)
	shellVariable = lazyregexp.New(`(?:^|[^\w\\$])(\$[A-Za-z_]\w*|\$\((?:date|pwd|whoami|hostname)\))`)
)

// FindShellOnlySyntax returns the first sign that a command was written for a shell, or nil.
func FindShellOnlySyntax(command string) *ShellOnlySyntax {
	tokens := Tokenize(command)
	if len(tokens) == 0 {
		return nil
	}
	first := strings.TrimSpace(tokens[0].Text)
	switch {
	case isShellBuiltIn(first):
		return unstartable(first, `"`+first+`" does not exist as a program`)
	case strings.Contains(first, "=") && assignment().MatchString(tokens[0].Bare):
		return unstartable(first, `"`+first+`" is treated as the name of a program`)
	case strings.HasPrefix(tokens[0].Bare, "~/"):
		return unstartable("~/", `"~" is not the home folder`)
	}
	program := path.Base(first)
	interpreted := false
	for i, t := range tokens {
		name := path.Base(t.Text)
		if IsRemoteShell(name) {
			return nil
		}
		if found := findInToken(t, program, interpreted, i == len(tokens)-1); found != nil {
			return found
		}
		if found := findUnquotedScript(name, tokens[i+1:]); found != nil {
			return found
		}
		takesProgram := !shell.IsShell(name) || slices.ContainsFunc(tokens[i+1:min(i+4, len(tokens))], isCommandOption)
		interpreted = interpreted || TakesCode(name) && takesProgram
	}
	return nil
}

func unstartable(piece, message string) *ShellOnlySyntax {
	return &ShellOnlySyntax{Excerpt: piece, message: message, Unstartable: true}
}

// findUnquotedScript finds "sh -c echo hi", whose script is only "echo".
func findUnquotedScript(program string, args []Token) *ShellOnlySyntax {
	if len(args) < 3 || !shell.IsShell(program) || args[0].Text != "-c" {
		return nil
	}
	script := args[1]
	if script.Source != script.Bare || strings.Contains(script.Text, "$") {
		return nil
	}
	message := `only "` + script.Text + `" is the script of ` + program + " -c"
	return &ShellOnlySyntax{Excerpt: script.Text, message: message, script: joinSources(args[1:])}
}

func joinSources(tokens []Token) string {
	sources := make([]string, len(tokens))
	for i, t := range tokens {
		sources[i] = t.Source
	}
	return strings.Join(sources, " ")
}

func isCommandOption(t Token) bool {
	return strings.HasPrefix(t.Text, "-") && !strings.HasPrefix(t.Text, "--") && strings.Contains(t.Text, "c")
}

func findInToken(t Token, program string, interpreted, last bool) *ShellOnlySyntax {
	// Most arguments are plain words, and need no pattern compiled to tell.
	if !strings.ContainsAny(t.Text, "\n<>&|;`$~*") {
		return nil
	}
	plain := isPlainTool(program)
	ordinary := func(piece string) *ShellOnlySyntax {
		message := `"` + piece + `" is passed to ` + program + " as ordinary text"
		return &ShellOnlySyntax{Excerpt: piece, message: message}
	}
	bare := t.Bare
	if last {
		bare = strings.TrimRight(bare, "\n")
	}
	if strings.Contains(bare, "\n") {
		return &ShellOnlySyntax{message: "the lines after the first are arguments of " + program + ", not commands"}
	}
	operator := wordOperator().FindString(bare)
	if operator == "" && plain {
		operator = gluedOperator().FindString(bare)
	}
	ownSyntax := evaluatesOperators(program) && operator != "&&" || program == "find" && operator == ";"
	if operator != "" && !ownSyntax {
		return ordinary(operator)
	}
	if interpreted {
		return nil
	}
	// Hive and MySQL quote names in backticks, and Sqoop has a $CONDITIONS of its own.
	if strings.Contains(bare, "`") || plain && strings.Contains(t.expandable, "`") {
		return ordinary("`")
	}
	if match := shellVariable().FindStringSubmatch(t.expandable); match != nil && match[1] != "$CONDITIONS" {
		return ordinary(match[1])
	}
	if strings.HasPrefix(bare, "~/") {
		return ordinary("~")
	}
	if plain && !takesOnlyText(program) && strings.Contains(bare, "*") {
		return ordinary("*")
	}
	return nil
}
