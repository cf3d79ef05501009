/* Escaping text for each place that shows it. */
#include "table/escape.h"

#include <skopa/util/utf8.h>

#include <locale.h>
#include <wchar.h>

#define ELLIPSIS "..."

static bool is_negative_decimal(const char *text)
{
    const char *digits = "0123456789";
    if (text[0] != '-' || strspn(text + 1, digits) == 0)
        return false;
    text += 1 + strspn(text + 1, digits);
    if (*text == '.')
        text += 1 + strspn(text + 1, digits);
    return *text == '\0';
}

/* Looking past apostrophes keeps the guard reversible, and past spaces safe where they are trimmed.
 */
static bool starts_like_formula(const char *text)
{
    const char *first = text;
    while (*first == '\'' || *first == ' ')
        first++;
    return *first && strchr("=+-@\t\r\n", *first) && !is_negative_decimal(text);
}

/* Appends with the character `special` doubled, and what is not UTF-8 spelt out. */
static void add_doubling(skopa_buffer *out, const char *text, char special)
{
    for (size_t size; *text; text += size ? size : 1) {
        size = skopa_utf8_character_size(text);
        if (size == 0)
            skopa_buffer_printf(out, "\\x%02x", (unsigned char)*text);
        else if (*text == special)
            skopa_buffer_add_char(out, special);
        skopa_buffer_append(out, text, size);
    }
}

static void add_field(skopa_buffer *out, const char *text, bool quoted, bool guarded)
{
    if (quoted)
        skopa_buffer_add_char(out, '"');
    if (guarded && starts_like_formula(text))
        skopa_buffer_add_char(out, '\'');
    if (quoted && strchr(text, '"'))
        add_doubling(out, text, '"');
    else
        skopa_buffer_add_utf8(out, text);
    if (quoted)
        skopa_buffer_add_char(out, '"');
}

#define EVERY_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* Not 0 if any of the eight bytes is less than `limit`, which is at most 128. */
static inline uint64_t has_less(uint64_t word, unsigned limit)
{
    return (word - EVERY_BYTE(limit)) & ~word & EVERY_BYTE(0x80);
}

/* Whether it is all printable ASCII, with no quote. If so, it says whether there is a comma. */
static inline bool is_plain(const char *text, size_t size, bool *has_comma)
{
    uint64_t odd = 0;
    uint64_t commas = 0;
    uint64_t word = EVERY_BYTE(' ');
    for (size_t at = 0; at < size; at += sizeof word) {
        if (size >= sizeof word)
            memcpy(&word, text + (size - at < sizeof word ? size - sizeof word : at), sizeof word);
        for (size_t i = 0; size < sizeof word && i < size; i++)
            word = word << 8 | (unsigned char)text[i];
        odd |=
            (word & EVERY_BYTE(0x80)) | has_less(word, ' ') | has_less(word ^ EVERY_BYTE('"'), 1);
        commas |= has_less(word ^ EVERY_BYTE(','), 1);
    }
    *has_comma = commas != 0;
    return !odd;
}

void escape_csv(skopa_buffer *out, const char *text)
{
    size_t size = strlen(text);
    bool quoted;
    /* Only what starts with a byte before 'A' can be a formula, or empty. */
    if ((unsigned char)*text < 'A' || !is_plain(text, size, &quoted)) {
        /* Empty text is quoted, to tell it from NULL. */
        add_field(out, text, !*text || text[strcspn(text, ",\"\r\n")], true);
        return;
    }
    char *at = skopa_buffer_reserve(out, size + 2);
    if (!at)
        return;
    *at = '"';
    *(char *)mempcpy(at + quoted, text, size) = '"';
    out->size += quoted ? size + 2 : size; /* else the quotes are overwritten or left out */
}

void escape_csv_quoted(skopa_buffer *out, const char *text)
{
    add_field(out, text, true, true);
}

void escape_csv_verbatim(skopa_buffer *out, const char *text)
{
    add_field(out, text, true, false);
}

void escape_json(skopa_buffer *out, const char *text)
{
    skopa_buffer_add_char(out, '"');
    for (size_t size; *text; text += size ? size : 1) {
        unsigned char byte = (unsigned char)*text;
        size = skopa_utf8_character_size(text);
        if (size == 0)
            skopa_buffer_printf(out, "\\\\x%02x", byte);
        else if (byte == '"' || byte == '\\')
            skopa_buffer_printf(out, "\\%c", byte);
        else if (byte < ' ' || byte == 0x7f)
            skopa_buffer_printf(out, "\\u%04x", byte);
        else
            skopa_buffer_append(out, text, size);
    }
    skopa_buffer_add_char(out, '"');
}

static uint32_t decode(const char *text, size_t size)
{
    uint32_t code = (unsigned char)text[0] & (size == 1 ? 0x7fU : 0x7fU >> size);
    for (size_t i = 1; i < size; i++)
        code = code << 6 | ((unsigned char)text[i] & 0x3fU);
    return code;
}

static bool sets_direction(uint32_t code)
{
    return code == 0x61c || code == 0x200e || code == 0x200f ||
           (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

/* The columns that a character takes, or -1 if it is not to be printed. The C library knows, but
 * only in a UTF-8 locale; without one, nothing outside ASCII is printed. */
static int character_width(uint32_t code)
{
    if (code < 0x80)
        return code >= ' ' && code != 0x7f ? 1 : -1;
    static _Thread_local locale_t unicode;
    static const char *const names[] = {"C.UTF-8", "en_US.UTF-8", "C"};
    for (size_t i = 0; !unicode && i < sizeof names / sizeof names[0]; i++)
        unicode = newlocale(LC_CTYPE_MASK, names[i], NULL);
    if (!unicode || sets_direction(code))
        return -1;
    locale_t previous = uselocale(unicode);
    int width = wcwidth((wchar_t)code);
    (void)uselocale(previous);
    return width;
}

void escape_terminal(skopa_buffer *out, const char *text)
{
    for (size_t size; *text; text += size ? size : 1) {
        size = skopa_utf8_character_size(text);
        uint32_t code = size ? decode(text, size) : 0;
        if (character_width(code) >= 0)
            skopa_buffer_append(out, text, size);
        else if (code == '\n' || code == '\t')
            skopa_buffer_add_text(out, code == '\n' ? "\\n" : "\\t");
        else if (size <= 1)
            skopa_buffer_printf(out, "\\x%02x", (unsigned char)*text);
        else
            skopa_buffer_printf(out, code > 0xffff ? "\\U%08x" : "\\u%04x", code);
    }
}

size_t escape_step(const char **escaped)
{
    size_t size = skopa_utf8_character_size(*escaped);
    int width = size ? character_width(decode(*escaped, size)) : 1;
    *escaped += size ? size : 1;
    return width < 0 ? 1 : (size_t)width;
}

size_t escape_width(const char *escaped)
{
    size_t width = 0;
    while (*escaped)
        width += escape_step(&escaped);
    return width;
}

size_t escape_add_fitted(skopa_buffer *out, const char *escaped, size_t width)
{
    size_t rest = escape_width(escaped);
    if (rest <= width) {
        skopa_buffer_add_text(out, escaped);
        return rest;
    }
    size_t room = width > strlen(ELLIPSIS) ? width - strlen(ELLIPSIS) : 0;
    size_t head = 0;
    const char *at = escaped;
    for (const char *next = at;; at = next) {
        size_t more = escape_step(&next);
        if (head + more > (room + 1) / 2)
            break;
        head += more;
    }
    skopa_buffer_append(out, escaped, (size_t)(at - escaped));
    skopa_buffer_add_text(out, ELLIPSIS);
    for (rest -= head; head + rest > room;)
        rest -= escape_step(&at);
    skopa_buffer_add_text(out, at);
    return head + strlen(ELLIPSIS) + rest;
}
