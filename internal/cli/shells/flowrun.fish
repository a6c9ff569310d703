# Completion for flowrun. In ~/.config/fish/config.fish: flowrun completion fish | source
function __flowrun_ask
    set -l words (commandline -opc)
    set -e words[1]
    set -l current (commandline -ct | string unescape)
    command flowrun __complete $words "$current" 2>/dev/null
end

function __flowrun_words
    set -l lines (__flowrun_ask)
    set -e lines[1]
    string join \n -- $lines
end

function __flowrun_wants_files
    set -l lines (__flowrun_ask)
    test "$lines[1]" = files
end

complete -c flowrun -e
complete -c flowrun -f -a '(__flowrun_words)'
complete -c flowrun -F -n __flowrun_wants_files
