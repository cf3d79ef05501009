# shellcheck shell=bash
# Bash completion for skopa. It knows no command or option: it reads the help of the skopa typed.
# Its functions share the variables `skopa`, `help` and `current` of _skopa.

_skopa_offer() {
    local word
    while IFS= read -r word; do
        if [[ -n $word && $word == "$current"* ]]; then
            COMPREPLY+=("$1$word")
        fi
    done
}

_skopa_offer_paths() {
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$1" -- "$current")
}

# The lines of the help about the option $1, from the name of its value on.
_skopa_row() {
    awk -v option="$1" '
        found && !/^         / { exit }
        found { print }
        /^(  |      )-/ && ($1 == option "," || $1 == option || ($1 ~ /,$/ && $2 == option)) {
            sub(/^ +(-., )?-[-a-z]+/, ""); print; found = 1
        }' <<<"$help"
}

# The choices that a row gives: as an inner table, or as in "text (default), csv or json".
_skopa_choices() {
    awk '
        NR == 1 { sub(/^ [^ ]+/, "") }
        /^ +[-a-z]+  +[^ ]/ { print $1; next }
        sub(/ \((the )?default\)/, "") && match($0, /([a-z]+[,;] )*[a-z]+ or [a-z]+/) {
            list = substr($0, RSTART, RLENGTH); gsub(/[,;] | or /, "\n", list); print list
        }' <<<"$1"
}

_skopa_complete_value() {
    local row=$1 earlier
    case ${row%%  *} in
    *PRESET*)
        _skopa_offer "" < <("$skopa" list presets --format csv 2>/dev/null |
            awk -F, 'NR > 1 { print $1 }')
        _skopa_offer_paths -f
        ;;
    *FILE*) _skopa_offer_paths -f ;;
    *DIR*) _skopa_offer_paths -d ;;
    *NAME,...)
        earlier=${current%"${current##*,}"}
        current=${current##*,}
        _skopa_offer "$earlier" < <("$skopa" list plugins --format csv 2>/dev/null |
            awk -F, '$2 == "exporter" { print $1 }')
        ;;
    *) _skopa_offer "" < <(_skopa_choices "$row") ;;
    esac
}

# $1 is how many arguments that are no options came before.
_skopa_complete_argument() {
    local usage=${help%%$'\n\n'*}
    if [[ $usage == *"[--] PROGRAM"* ]]; then
        _skopa_offer_paths -c
    elif [[ $usage == *PATTERN* ]]; then
        (($1 > 0)) || _skopa_offer "" < <(awk '/^  [a-z]+  / { print $1 }' <<<"$help")
    else
        _skopa_offer_paths -f
    fi
}

_skopa() {
    local skopa=${1/#\~\//$HOME/} current=$2 help commands=() at=1 count=0 row="" word
    COMPREPLY=()
    while help=$("$skopa" "${commands[@]}" --help 2>/dev/null) || return 0; do
        [[ $help == "usage: skopa ${commands[*]:+${commands[*]} }COMMAND"* ]] || break
        if ((at == COMP_CWORD)); then
            _skopa_offer "" < <(awk '/^  [a-z]+  / { print $1 } END { print "--help" }' <<<"$help")
            return
        fi
        commands+=("${COMP_WORDS[at++]}")
    done

    # `row` is that of an option whose value is due. Bash makes a word of each '=' and ':'.
    for ((; at < COMP_CWORD; at++)); do
        word=${COMP_WORDS[at]}
        if [[ $word == [=:] ]]; then
            row=${row:-" VALUE"}
        elif [[ -n $row ]]; then
            row=""
        elif [[ $word == -* && $word != -- ]]; then
            row=$(_skopa_row "$word")
            [[ $row == " "[A-Z]* ]] || row=""
        elif [[ $word != -- && $help != *"[--] PROGRAM"* ]]; then
            ((++count))
        elif [[ $word == -- ]] && ((at + 1 == COMP_CWORD)); then
            _skopa_offer_paths -c
            return
        else
            _skopa_offer_paths -f # the rest is the program's
            return
        fi
    done

    if [[ -n $row ]]; then
        _skopa_complete_value "$row"
    elif [[ $current == -* ]]; then
        _skopa_offer "" < <(awk '/^(  |      )(-., )?--[a-z]/ {
            sub(/^ +(-., )?/, ""); if ($1 != "--help") print $1 } END { print "--help" }' <<<"$help")
    else
        _skopa_complete_argument "$count"
    fi
}

complete -F _skopa skopa
