# Completion for flowrun. In ~/.bashrc: eval "$(flowrun completion bash)"
_flowrun() {
	local line=${COMP_LINE:0:COMP_POINT} words=() word= begun= quote= escaped= kept=0 char i
	# COMP_WORDS keeps quotes and is cut at ":" and "=", and eval would run what was typed.
	for ((i = 0; i <= ${#line}; i++)); do
		# Bash replaces only $2, the end of the word.
		((i == ${#line} - ${#2})) && kept=${#word}
		char=${line:i:1}
		if [[ $escaped ]]; then
			word+=$char escaped=
		elif [[ $char == '\' && $quote != "'" ]]; then
			escaped=1 begun=1
		elif [[ $quote && $char == "$quote" ]]; then
			quote=
		elif [[ ! $quote && $char == [\"\'] ]]; then
			quote=$char begun=1
		elif [[ ! $quote && $char == [[:space:]] ]]; then
			[[ $begun ]] && words+=("$word")
			word= begun=
		else
			word+=$char begun=1
		fi
	done

	local kind candidate
	COMPREPLY=()
	{
		read -r kind
		while IFS= read -r candidate; do
			[[ $candidate == *= ]] && compopt -o nospace 2>/dev/null
			candidate=${candidate:kept}
			case $quote in
			"'") candidate=${candidate//\'/\'\\\'\'} ;;
			'"') candidate=$(sed 's/[\\"$`]/\\&/g; s/!/"\\!"/g' <<<"$candidate") ;;
			*) [[ $candidate ]] && printf -v candidate %q "$candidate" ;;
			esac
			COMPREPLY+=("$candidate")
		done
	} < <(command flowrun __complete "${words[@]:1}" "$word" 2>/dev/null)
	[[ $kind == files ]] || compopt +o default 2>/dev/null
	return 0
}
complete -o default -F _flowrun flowrun
