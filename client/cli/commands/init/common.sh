# shellcheck shell=bash disable=SC2154
# What bash and zsh share. Text goes through a pipe from the shell's own printf, so that it is never
# among a process's arguments, and waits in an array, which `set -a` cannot export.
typeset -gA __nextsym

__nextsym_run() {
    command "${__nextsym_command[@]}" --stream "shell-$$" --after "${__nextsym[job]:-0}" --quiet "$@"
}

# One who takes away the history's file wants no record.
__nextsym_is_private() {
    case ${HISTFILE-} in
    '' | /dev/null) [ -n "${__nextsym[had_file]-}" ] ;;
    *) __nextsym[had_file]=1 && false ;;
    esac
}

# Usage: __nextsym_learn COMMAND FOLDER STATUS...
# In a subshell, which keeps $! and the list of jobs as they were. Only the first may complain.
__nextsym_learn() {
    __nextsym[offers]=
    __nextsym_is_private && return 0
    case $1 in '' | [[:space:]]*) return 0 ;; esac
    local code
    for code in "${@:3}"; do
        [ "$code" != 127 ] || return 0 # not found
    done
    __nextsym[job]=$(
        exec 3>&1 >/dev/null
        [ -z "${__nextsym[job]-}" ] || exec 2>/dev/null
        { builtin printf %s "$1" | __nextsym_run learn --folder "$2" --timeout 5; } 3>&- &
        builtin printf %s "$!" >&3
    )
}

# Sets `line` to the likeliest command that starts with $1 or, if $1 is the last offer, to the next
# likeliest; or fails. Sets `news` to what is to be shown: a new list, or an error.
__nextsym_offer() {
    local offers=${__nextsym[offers]-} newline=$'\n'
    __nextsym[news]=
    if [ -z "$offers" ] || [ "$1" != "${__nextsym[line]-}" ]; then
        __nextsym[offers]=
        if ! offers=$(builtin printf %s "$1" | __nextsym_run suggest --timeout 0.25 2>&1); then
            __nextsym[news]=$offers
            return 1
        fi
        [ -n "$offers" ] || return 1
        case $offers in *"$newline"*) __nextsym[news]=$offers ;; esac
        offers+=$newline$1$newline
    fi
    __nextsym[line]=${offers%%"$newline"*}
    __nextsym[offers]=${offers#*"$newline"}${__nextsym[line]}$newline
}
