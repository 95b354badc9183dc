# Text goes through a pipe from the shell's own printf, so that it is never among a process's
# arguments.
set -ga __nextsym_command --stream shell-$fish_pid --quiet
set -q __nextsym_job; or set -g __nextsym_job 0

function __nextsym_preexec --on-event fish_preexec
    set -g __nextsym_folder $PWD
end

# Only the first may complain.
function __nextsym_postexec --on-event fish_postexec
    set -l codes $status $pipestatus
    set -g __nextsym_offers
    if contains 127 $codes; or test -n "$fish_private_mode"; or string match -qr '^(\s|$)' -- $argv[1]
        return
    end
    if set -q fish_history; and test -z "$fish_history"
        return
    end
    set -l users_job $last_pid
    set -l learn $__nextsym_command learn --after $__nextsym_job --folder "$__nextsym_folder" --timeout 5
    if test $__nextsym_job = 0
        builtin printf %s $argv[1] | command $learn &
    else
        builtin printf %s $argv[1] | command $learn 2>/dev/null &
    end
    set -g __nextsym_job $last_pid
    disown $last_pid 2>/dev/null
    set -g last_pid $users_job
end

# Puts the likeliest command on the line or, if the last offer is there, the next likeliest.
function __nextsym_key
    set -l typed (commandline | string collect)
    if not set -q __nextsym_offers[1]; or test "$typed" != "$__nextsym_offers[-1]"
        set -g __nextsym_offers
        set -l offers (builtin printf %s $typed |
            command $__nextsym_command suggest --after $__nextsym_job --timeout 0.25 2>&1)
        if test $status != 0
            set -q offers[1]; and printf '\n%s\n' $offers >&2; and commandline -f repaint
            return
        end
        set -g __nextsym_offers $offers "$typed"
    end
    set -g __nextsym_offers $__nextsym_offers[2..] $__nextsym_offers[1]
    commandline --replace -- $__nextsym_offers[-1]
end

if status is-interactive
    set -l key \en
    string match -q '3.*' $version; or set key alt-n
    bind $key __nextsym_key
    bind -M insert $key __nextsym_key
end
