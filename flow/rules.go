package flow

// Rule is the stable id of a kind of finding.
type Rule string

// What a server refuses, and what flowrun cannot read.
const (
	RuleUnreadable        Rule = "unreadable"
	RuleLimit             Rule = "limit"
	RuleZipEntry          Rule = "zip-entry"
	RuleSyntax            Rule = "syntax"
	RulePastedText        Rule = "pasted-text"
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
)

// What a server accepts, although it fails there or does not do what was meant.
const (
	RuleNoFlows            Rule = "no-flows"
	RuleMissingProjectFile Rule = "missing-project-file"
	RuleEmptyFlow          Rule = "empty-flow"
	RuleDuplicateName      Rule = "duplicate-name"
	RuleColonInName        Rule = "colon-in-name"
	RuleServerEncoding     Rule = "server-encoding"
	RuleTrailingBlank      Rule = "trailing-blank"
	RuleWrappedZip         Rule = "wrapped-zip"
	RuleZipSeparator       Rule = "zip-separator"
	RuleUnreachable        Rule = "unreachable"
	RuleMisplacedKey       Rule = "misplaced-key"
	RuleDuplicateKey       Rule = "duplicate-key"
	RuleShellSyntax        Rule = "shell-syntax"
	RuleExecBit            Rule = "exec-bit"
)
