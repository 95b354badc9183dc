# shellcheck shell=bash
declare -gA __nextsym

# PS0 is expanded once a command has been read, and before it or any PROMPT_COMMAND can change the
# history. This notes the last entry there, as the replacement for a "y" that "x" lacks, and so
# expands to nothing. A child shell has no "x", and skips it all.
declare -g +x __nextsym_x=x
# shellcheck disable=SC2016
__nextsym[ps0]='${__nextsym_x#"${__nextsym_x/y/"${__nextsym[entry]:=$(HISTTIMEFORMAT= builtin history 1)}"}"}'

# Whether the entry $1, which is not the one before the prompt, is a whole command. Without
# `cmdhist`, each line of a command has an entry.
__nextsym_is_whole() {
    local now=$1 before=${__nextsym[before]-}
    now=${now%"${now#*[0-9][ *]}"} before=${before%"${before#*[0-9][ *]}"}
    shopt -q cmdhist || ((${now%?} == ${before%?} + 1))
}

# What the history leaves out is not learned, since its last entry then stays the same.
__nextsym_prompt() {
    local codes=("$?" "${PIPESTATUS[@]}") entry=${__nextsym[entry]-}
    if [[ -z $entry || $entry == "${__nextsym[before]-}" ]] || ! __nextsym_is_whole "$entry"; then
        entry=
    fi
    __nextsym_learn "${entry#*[0-9][ *] }" "${__nextsym[folder]-}" "${codes[@]}"
    __nextsym[entry]=
    __nextsym[folder]=$PWD
    __nextsym[before]=$(HISTTIMEFORMAT='' builtin history 1)
    if [[ ${PS0-} != *"${__nextsym[ps0]}"* ]] && shopt -q promptvars; then
        PS0+=${__nextsym[ps0]}
    fi
    return "${codes[0]}"
}

__nextsym_keep_status() { return; }

__nextsym_key() {
    if __nextsym_offer "$READLINE_LINE"; then
        READLINE_LINE=${__nextsym[line]} READLINE_POINT=${#__nextsym[line]}
    fi
    [[ -z ${__nextsym[news]} ]] || builtin printf '  %s\n' "${__nextsym[news]//$'\n'/$'\n  '}" >&2
}

# An element of its own sees the command's status whatever the others do, and is not passed to child
# shells. The first is left to other settings, and is not empty, so that they can add "; x" to it.
# The "&& :" passes a failure on without setting off `set -e` or a trap.
if [[ $- == *i* && ${PROMPT_COMMAND[*]-} != *__nextsym_prompt* ]]; then
    if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
        PROMPT_COMMAND[0]=${PROMPT_COMMAND[0]:-"__nextsym_keep_status && :"}
        PROMPT_COMMAND+=('__nextsym_prompt && :')
    else # only the first is run
        PROMPT_COMMAND[0]='__nextsym_prompt && :'${PROMPT_COMMAND[0]:+$'\n'}${PROMPT_COMMAND[0]-}
    fi
    bind -m emacs -x '"\en": __nextsym_key' 2>/dev/null
    bind -m vi-insert -x '"\en": __nextsym_key' 2>/dev/null
fi
