# shellcheck shell=bash
# Completion for one of peck's programs: the one that this file is linked as. The program lists its
# own options, and anything else completes as a file name.

_peck_complete() {
    local program=$1 word=$2 previous=$3 task=() option choices words=''
    if [[ $program == *simulate ]] && ((COMP_CWORD > 1)); then
        task=("${COMP_WORDS[1]}")
    fi
    while read -r option choices; do
        if [[ $option == "$previous" || ($option == - && $word != -*) ]] && [[ $choices ]]; then
            words=${choices//[|,]/ }
            break
        elif [[ $word == -* && $option == --* ]]; then
            words+=" $option"
        fi
    done < <("$program" "${task[@]}" --help=words 2>/dev/null)
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _peck_complete "${BASH_SOURCE[0]##*/}"
