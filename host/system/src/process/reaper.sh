# shellcheck shell=sh
# Reads `watch ID`, `forget ID` and `end ID`, where ID leads a session. At the end of its input it
# ends every session that it still watches. It uses nothing but the shell's own commands.

trap '' HUP INT TERM

end() {
    kill -s KILL -- "-$1"
    # Programs such as `timeout` move to a group of their own. On Linux, /proc still shows them.
    for stat in /proc/[0-9]*/stat; do
        read -r line <"$stat" || continue
        # After the name, which may hold anything: state, parent, group, session.
        # shellcheck disable=SC2086
        set -- "$1" ${line##*) }
        if [ "$5" = "$1" ]; then
            kill -s KILL -- "-$4"
        fi
    done
}

watched=' '
while read -r order id; do
    case $watched in
    *" $id "*) watched="${watched%% "$id" *} ${watched#* "$id" }" ;;
    esac
    case $order in
    watch) watched="$watched$id " ;;
    end) end "$id" ;;
    esac
done

for id in $watched; do
    end "$id"
done
