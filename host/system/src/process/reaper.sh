# shellcheck shell=sh
# Reads `watch ID`, `forget ID` and `end ID`, where ID leads a session. At the end of its input it
# ends every session that it still watches, and that of a last line `starting ID`. It uses nothing
# but the shell's own commands.

trap '' HUP INT TERM

has() {
    case $1 in
    *" $2 "*) return 0 ;;
    esac
    return 1
}

# Stops each process that is in one of `sessions` or is a child of one of `members`, and adds it to
# the lists. Fails if it finds none. Only Linux shows them, in /proc.
gather() {
    known=$members
    for stat in /proc/[0-9]*/stat; do
        read -r line <"$stat" || continue
        # A name with a line break in it cuts the line short.
        [ "${#line}" -gt 50 ] || continue
        # The id, and after the name, which may hold anything: state, parent, group, session.
        # shellcheck disable=SC2086
        set -- "${line%% *}" ${line##*) }
        if ! has "$members" "$1" && { has "$sessions" "$5" || has "$members" "$3"; }; then
            kill -s STOP -- "-$4"
            members="$members$1 "
            has "$groups" "-$4" || groups=" -$4$groups"
            has "$sessions" "$5" || sessions="$sessions$5 "
        fi
    done
    [ "$members" != "$known" ]
}

# Nothing is killed until all is found, since a child whose parent has died cannot be traced.
end() {
    kill -s STOP -- "-$1"
    sessions=" $1 " groups=" -$1 " members=' '
    # Another user's process cannot be stopped, and may have new children for ever.
    passes=16
    while [ "$passes" -gt 0 ] && gather; do
        passes=$((passes - 1))
    done
    for group in $groups; do
        kill -s KILL -- "$group"
    done
}

watched=' ' starting=
while read -r order id; do
    starting=
    if has "$watched" "$id"; then
        watched="${watched%% "$id" *} ${watched#* "$id" }"
    fi
    case $order in
    starting) starting=$id ;;
    watch) watched="$watched$id " ;;
    end) end "$id" ;;
    esac
done

for id in $watched $starting; do
    end "$id"
done
