package diag

// Rule is the stable id of a kind of finding. The manual has an example of each.
type Rule string

// What a server refuses, and what flowrun cannot read.
const (
	RuleUnreadable        Rule = "unreadable"
	RuleLimit             Rule = "limit"
	RuleZipEntry          Rule = "zip-entry"
	RuleSyntax            Rule = "syntax"
	RuleSchema            Rule = "schema"
	RuleProjectFile       Rule = "project-file"
	RuleMissingType       Rule = "missing-type"
	RuleReservedName      Rule = "reserved-name"
	RuleUnknownDependency Rule = "unknown-dependency"
	RuleUnknownFlow       Rule = "unknown-flow"
	RuleCycle             Rule = "cycle"
	RuleBadCondition      Rule = "bad-condition"
	RuleBadTrigger        Rule = "bad-trigger"
	RuleBadCallback       Rule = "bad-callback"
	RuleBadMemory         Rule = "bad-memory"
	RuleBadSubmission     Rule = "bad-submission"
	RuleMissingParameter  Rule = "missing-parameter"
	RuleMissingNameNode   Rule = "missing-name-node"
	RuleBadFork           Rule = "bad-fork"
	RuleBadCoordinator    Rule = "bad-coordinator"
)

// What a server accepts, at least at times, although it fails there or does not do what was meant.
const (
	RuleNoFlows              Rule = "no-flows"
	RuleMissingProjectFile   Rule = "missing-project-file"
	RuleEmptyFlow            Rule = "empty-flow"
	RuleMissingCommand       Rule = "missing-command"
	RuleDuplicateName        Rule = "duplicate-name"
	RuleColonInName          Rule = "colon-in-name"
	RulePropertyCycle        Rule = "property-cycle"
	RuleBadRetries           Rule = "bad-retries"
	RuleServerEncoding       Rule = "server-encoding"
	RulePastedText           Rule = "pasted-text"
	RuleCurlyQuotes          Rule = "curly-quotes"
	RuleTrailingBlank        Rule = "trailing-blank"
	RuleBrokenLine           Rule = "broken-line"
	RuleWrappedZip           Rule = "wrapped-zip"
	RuleZipSeparator         Rule = "zip-separator"
	RuleZipCase              Rule = "zip-case"
	RuleStrayFile            Rule = "stray-file"
	RuleUnreachable          Rule = "unreachable"
	RuleMisplacedKey         Rule = "misplaced-key"
	RuleMisspeltKey          Rule = "misspelt-key"
	RuleDuplicateKey         Rule = "duplicate-key"
	RuleIgnoredSetting       Rule = "ignored-setting"
	RuleBadType              Rule = "bad-type"
	RuleWorkingDir           Rule = "working-dir"
	RuleShellSyntax          Rule = "shell-syntax"
	RuleShellSubstitution    Rule = "shell-substitution"
	RuleShellVariable        Rule = "shell-variable"
	RuleBadExpression        Rule = "bad-expression"
	RuleBadArgument          Rule = "bad-argument"
	RuleCommandGap           Rule = "command-gap"
	RuleReadsStdin           Rule = "reads-stdin"
	RuleMissingScript        Rule = "missing-script"
	RuleCRLFScript           Rule = "crlf-script"
	RuleExecBit              Rule = "exec-bit"
	RuleNeedsBash            Rule = "needs-bash"
	RuleBadClasspath         Rule = "bad-classpath"
	RuleBadReference         Rule = "bad-reference"
	RuleHiddenParameter      Rule = "hidden-parameter"
	RuleBadOutput            Rule = "bad-output"
	RuleLostOutput           Rule = "lost-output"
	RuleConditionNotAncestor Rule = "condition-not-ancestor"
	RuleConditionNeverTrue   Rule = "condition-never-true"
	RuleDoubtfulCondition    Rule = "doubtful-condition"
	RuleEndsKilled           Rule = "ends-killed"
	RuleHiddenFailure        Rule = "hidden-failure"
	RuleHandlerNeverRuns     Rule = "handler-never-runs"
	RuleNeverFires           Rule = "never-fires"
	RuleELSyntax             Rule = "el-syntax"
	RuleELFunction           Rule = "el-function"
	RuleELOperator           Rule = "el-operator"
	RuleELDottedName         Rule = "el-dotted-name"
	RuleMisspeltVariable     Rule = "misspelt-variable"
	RuleServerVersion        Rule = "server-version"
	RuleNotChecked           Rule = "not-checked"
	RuleOutsideProject       Rule = "outside-project"
	RuleNameTooLong          Rule = "name-too-long"
	RuleScriptSyntax         Rule = "script-syntax"
	RuleBackgroundJob        Rule = "background-job"
	RuleUndefinedVariable    Rule = "undefined-variable"
	RuleBadURI               Rule = "bad-uri"
	RuleMissingSharelib      Rule = "missing-sharelib"
	RuleUnknownCredential    Rule = "unknown-credential"
	RuleTextComparison       Rule = "text-comparison"
)

// RuleInfo describes a rule.
type RuleInfo struct {
	ID      Rule
	Summary string
	// Refusal means that every finding of the rule is a refusal, so that ignoring it could do nothing.
	Refusal bool
}

// Rules lists every rule.
func Rules() []RuleInfo {
	return []RuleInfo{
		{RuleUnreadable, "A file or zip cannot be read", true},
		{RuleLimit, "The project exceeds one of flowrun's limits", true},
		{RuleZipEntry, "A zip entry cannot be unpacked safely", true},
		{RuleSyntax, "A file has a syntax error", true},
		{RuleSchema, "The format does not allow this key or value here", true},
		{RuleProjectFile, "The .project file does not declare Flow 2.0", true},
		{RuleMissingType, "A job has no type", true},
		{RuleReservedName, "A name is reserved by the server", true},
		{RuleUnknownDependency, "A dependency names a job that does not exist", true},
		{RuleUnknownFlow, "A flow to embed does not exist", true},
		{RuleCycle, "Jobs or flows wait for each other", true},
		{RuleBadCondition, "The server rejects a condition", true},
		{RuleBadTrigger, "The server rejects a schedule", true},
		{RuleBadCallback, "The server rejects a job callback", true},
		{RuleBadMemory, "Xms or Xmx is malformed or too large", true},
		{RuleBadSubmission, "The job's properties do not name exactly one application that the server accepts", true},
		{RuleMissingParameter, "A value that is needed at submission is not set", true},
		{RuleMissingNameNode, "An action has no name-node or job-tracker", false},
		{RuleBadFork, "Forks and joins do not pair up, or a node could run twice", true},
		{RuleBadCoordinator, "A coordinator's times, frequency or datasets are wrong", true},
		{RuleNoFlows, "The project has no flows", false},
		{RuleMissingProjectFile, "There are .flow files but no .project file", false},
		{RuleEmptyFlow, "A flow has no jobs", false},
		{RuleMissingCommand, "A job has nothing to run", false},
		{RuleDuplicateName, "Two jobs or flows have the same name", false},
		{RuleNameTooLong, "A name is longer than the server stores", false},
		{RuleColonInName, "A job's name is empty or contains a colon", false},
		{RulePropertyCycle, "Properties refer to each other", false},
		{RuleBadRetries, "retries or retry.backoff is not a plain number", false},
		{RuleServerEncoding, "The server reads the file in a different encoding", false},
		{RulePastedText, "A pasted character looks like an ASCII character but is not one", false},
		{RuleCurlyQuotes, "Curly quotes are used instead of straight quotes", false},
		{RuleTrailingBlank, "Trailing whitespace changes the meaning of a line", false},
		{RuleBrokenLine, "A command continues on the next line without a backslash", false},
		{RuleWrappedZip, "A Flow 2.0 zip contains the project's folder instead of that folder's content", false},
		{RuleZipSeparator, "A zip has backslashes between folders", false},
		{RuleZipCase, "Entries of a zip differ only in case", false},
		{RuleStrayFile, "A file is ignored, or is loaded by mistake", false},
		{RuleNotChecked, "flowrun could not check something, so it may miss a mistake there", false},
		{RuleUnreachable, "A job can never run", false},
		{RuleMisplacedKey, "A key is in a place where it has no effect", false},
		{RuleMisspeltKey, "A key looks like a typo of one that the server knows", false},
		{RuleDuplicateKey, "A key is set twice", false},
		{RuleIgnoredSetting, "A setting does not have the effect that it suggests", false},
		{RuleBadType, "A job's type is misspelt, empty or a variable", false},
		{RuleWorkingDir, "working.dir is set", false},
		{RuleShellSyntax, "A command needs a shell, and the server starts none", false},
		{RuleShellSubstitution, "The server evaluates a $(...) that was meant for a shell", false},
		{RuleShellVariable, "The server substitutes a ${...} that was meant for a shell", false},
		{RuleBadExpression, "A $(...) fails or is never evaluated", false},
		{RuleBadArgument, "An argument is dropped, split, unclosed or ends in a line break", false},
		{RuleCommandGap, "A numbered command never runs", false},
		{RuleReadsStdin, "A command waits forever for input on stdin", false},
		{RuleMissingScript, "A script is not where the job looks for it", false},
		{RuleCRLFScript, "A script has Windows line endings (CRLF)", false},
		{RuleExecBit, "A script is started directly, and an upload drops execute bits", false},
		{RuleNeedsBash, "sh runs a script that needs bash", false},
		{RuleOutsideProject, "A job needs a file that is outside the project", false},
		{RuleScriptSyntax, "The shell cannot parse a script", false},
		{RuleBackgroundJob, "A job leaves work running and does not wait for it", false},
		{RuleBadClasspath, "A class path is empty or split by a space", false},
		{RuleBadReference, "A ${...} cannot reach the value that it names", false},
		{RuleHiddenParameter, "A job's own value overrides a run parameter", false},
		{RuleBadOutput, "A script writes output properties that the server drops or misreads", false},
		{RuleLostOutput, "Output does not reach the job that uses it", false},
		{RuleConditionNotAncestor, "A condition reads a job that it does not wait for", false},
		{RuleConditionNeverTrue, "A condition can never be true", false},
		{RuleDoubtfulCondition, "A condition does not do what it seems to do", false},
		{RuleEndsKilled, "A run in which nothing fails ends KILLED", false},
		{RuleHiddenFailure, "The flow succeeds although a job failed", false},
		{RuleHandlerNeverRuns, "A failure cancels the job that is meant to handle it", false},
		{RuleNeverFires, "A schedule never fires", false},
		{RuleELSyntax, "An EL expression does not parse", false},
		{RuleELFunction, "An EL function does not exist there, or gets the wrong number of arguments", false},
		{RuleELOperator, "An EL operator does not parse because XML escapes it", false},
		{RuleELDottedName, "A property with a dot in its name is written as a variable", false},
		{RuleMisspeltVariable, "An undefined variable looks like a typo of a defined one", false},
		{RuleUndefinedVariable, "A variable is used but never defined", false},
		{RuleTextComparison, "Numbers are compared as text", false},
		{RuleBadURI, "An address or path lacks its scheme", false},
		{RuleMissingSharelib, "An action's libraries are not configured", false},
		{RuleUnknownCredential, "An action names a credential that the workflow does not define", false},
		{RuleServerVersion,
			"The server's release lacks a feature, or flowrun does not support the feature on that release", false},
	}
}
