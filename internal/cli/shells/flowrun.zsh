#compdef flowrun
# Completion for flowrun. In ~/.zshrc, after compinit: source <(flowrun completion zsh)
_flowrun() {
	local -a lines
	lines=("${(@f)$(command flowrun __complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")
	if [[ $lines[1] == files ]]; then
		compset -P 1 '-*='
		_files
		return
	fi
	shift lines
	compadd -S '' -- ${(M)lines:#*=}
	compadd -- ${lines:#*=}
	((compstate[nmatches]))
}

if [[ $funcstack[1] == _flowrun ]]; then
	_flowrun "$@"
else
	compdef _flowrun flowrun
fi
