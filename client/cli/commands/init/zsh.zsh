# This hook gets the line as it was typed, with any space in front.
__nextsym_history() {
    __nextsym[typed]=${1%$'\n'}
    [[ -z ${HISTORY_IGNORE-} || ${__nextsym[typed]} != ${~HISTORY_IGNORE} ]] || __nextsym[typed]=
    return 0
}

# A line that is given up, or does not parse, never gets here.
__nextsym_preexec() {
    __nextsym[command]=${__nextsym[typed]-}
    __nextsym[folder]=$PWD
    __nextsym[typed]=
}

__nextsym_precmd() {
    local -a codes=($? "${pipestatus[@]}")
    emulate -L zsh
    __nextsym_learn "${__nextsym[command]-}" "${__nextsym[folder]-}" $codes
    __nextsym[command]=
    [[ -n ${__nextsym[socket]-} ]] || __nextsym_join_autosuggestions
}

__nextsym_key() {
    emulate -L zsh
    if __nextsym_offer "$BUFFER"; then
        BUFFER=${__nextsym[line]}
        CURSOR=${#BUFFER}
    fi
    [[ -z ${__nextsym[news]} ]] || zle -M -- "${__nextsym[news]}"
}

# Starting a program for each key would take longer than the suggestion, so one stays to answer.
__nextsym_join_autosuggestions() {
    (( ${+functions[_zsh_autosuggest_fetch_suggestion]} )) || return 0
    [[ $ZSH_AUTOSUGGEST_STRATEGY != history ]] || ZSH_AUTOSUGGEST_STRATEGY=(nextsym history)
    [[ $ZSH_AUTOSUGGEST_STRATEGY == *nextsym* ]] && zmodload zsh/net/socket || return 0
    __nextsym[socket]=${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}/nextsym-zsh-$$-$RANDOM
    : "$(
        cd -q /
        __nextsym_run serve ${__nextsym[socket]} --after $$ --timeout 0.25 </dev/null &>/dev/null &
    )"
}

# zsh-autosuggestions calls this in a subshell, which no key waits for.
_zsh_autosuggest_strategy_nextsym() {
    emulate -L zsh
    local socket=${__nextsym[socket]-} REPLY
    typeset -g suggestion=
    if [[ -O $socket && ! -L $socket ]] && zsocket $socket 2>/dev/null; then
        print -rN -u $REPLY -- ${__nextsym[job]:-0} "$PWD" "$1"
        IFS= read -r -t 0.5 -u $REPLY suggestion
        exec {REPLY}>&-
    else
        suggestion=$(builtin printf %s "$1" | __nextsym_run suggest -k 1 --timeout 0.25 2>/dev/null)
    fi
}

if [[ -o interactive ]]; then
    autoload -Uz add-zsh-hook
    add-zsh-hook zshaddhistory __nextsym_history
    add-zsh-hook preexec __nextsym_preexec
    add-zsh-hook precmd __nextsym_precmd
    zle -N nextsym-suggest __nextsym_key
    bindkey -M emacs '\en' nextsym-suggest
    bindkey -M viins '\en' nextsym-suggest
fi
