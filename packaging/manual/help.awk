# Turns one command's help into man macros. With is_top, it is that of skopa itself.

function escape(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/~/, "\\(ti", text)
    return "\\&" text
}

function end_block() {
    if (block == "usage" || block == "example")
        print ".fi"
    if (block == "example")
        print ".RE"
    if (block == "usage" && is_top)
        print ".SH DESCRIPTION"
    block = ""
}

# The text of a row. One with a gap in it is a row of an inner table.
function describe(text) {
    if (match(text, /  +/))
        print ".br\n\\fI" escape(substr(text, 1, RSTART - 1)) "\\fR: " escape(substr(text, RSTART + RLENGTH))
    else
        print escape(text)
}

{
    match($0, /^ */)
    indent = RLENGTH
    text = substr($0, indent + 1)
}

text == "" {
    end_block()
    next
}

sub(/^usage: /, "", text) {
    print (is_top ? ".SH SYNOPSIS\n" : "") ".nf"
    block = "usage"
}

block == "usage" {
    print "\\fB" escape(text) "\\fR"
    next
}

block == "row" && indent > 8 {
    describe(text)
    next
}

indent > 0 && block != "example" && text !~ /^skopa / && match(text, /  +/) {
    print ".TP\n\\fB" escape(substr(text, 1, RSTART - 1)) "\\fR"
    describe(substr(text, RSTART + RLENGTH))
    block = "row"
    next
}

indent > 0 {
    if (block != "example")
        print ".RS 2\n.nf"
    print escape(text)
    block = "example"
    next
}

{
    if (block != "prose") {
        end_block()
        print ".PP"
    } else if (text ~ /^[A-Z][a-z ]*:  /) {
        print ".br"
    }
    print escape(text)
    block = "prose"
}

END {
    end_block()
}
