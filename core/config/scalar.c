/* Only simple words go unquoted: what else a plain scalar may mean differs between readers. */
#include "config/scalar.h"

#include "config/node.h"

#include <skopa/util/utf8.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

static const char base64[] = LETTERS "0123456789+/";

bool scalar_is_null(const char *text)
{
    return !text[0] || strcmp(text, "~") == 0 || strcmp(text, "null") == 0 ||
           strcmp(text, "Null") == 0 || strcmp(text, "NULL") == 0;
}

static void add_binary(skopa_buffer *yaml, const char *text)
{
    skopa_buffer_add_text(yaml, "!!binary ");
    for (size_t at = 0, size = strlen(text); at < size; at += 3) {
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (at + i < size ? (unsigned char)text[at + i] : 0U);
        for (size_t i = 0; i < 4; i++)
            skopa_buffer_append(yaml, at + i <= size ? &base64[bits >> (18 - 6 * i) & 63] : "=", 1);
    }
}

static void add_character(skopa_buffer *yaml, const char *text, size_t size)
{
    unsigned code = (unsigned char)text[0] & (size == 1 ? 0x7fU : 0x7fU >> size);
    for (size_t i = 1; i < size; i++)
        code = code << 6 | ((unsigned char)text[i] & 0x3fU);
    if (code == '"' || code == '\\' || code == '\n')
        skopa_buffer_printf(yaml, "\\%c", code == '\n' ? 'n' : text[0]);
    else if (code < ' ' || (code >= 0x7f && code <= 0x9f) || code == 0x2028 || code == 0x2029 ||
             code == 0xfeff || code == 0xfffe || code == 0xffff)
        skopa_buffer_printf(yaml, "\\u%04x", code);
    else
        skopa_buffer_append(yaml, text, size);
}

void scalar_add(skopa_buffer *yaml, const char *text)
{
    bool truth;
    if (strspn(text, LETTERS "_/") > 0 && !text[strspn(text, LETTERS "0123456789_/.-")] &&
        !scalar_is_null(text) && !text_to_bool(text, &truth)) {
        skopa_buffer_add_text(yaml, text);
        return;
    }
    size_t start = yaml->size;
    skopa_buffer_add_char(yaml, '"');
    for (const char *at = text; *at;) {
        size_t size = skopa_utf8_character_size(at);
        if (size == 0) {
            yaml->size = start;
            add_binary(yaml, text);
            return;
        }
        add_character(yaml, at, size);
        at += size;
    }
    skopa_buffer_add_char(yaml, '"');
}

bool scalar_decode(char *text)
{
    char *end = text;
    uint32_t bits = 0;
    unsigned bit_count = 0;
    for (const char *at = text; *at; at++) {
        const char *digit = strchr(base64, *at);
        if (!digit && !strchr("= \n", *at))
            return false;
        if (!digit)
            continue;
        bits = (bits << 6 | (uint32_t)(digit - base64)) & 0xffff;
        bit_count += 6;
        if (bit_count < 8)
            continue;
        bit_count -= 8;
        *end = (char)(bits >> bit_count);
        if (!*end++)
            return false;
    }
    *end = '\0';
    return true;
}

void scalar_add_all(skopa_buffer *yaml, const char *const *keys, const char *const *items)
{
    skopa_buffer_add_char(yaml, keys ? '{' : '[');
    for (size_t i = 0; items[i]; i++) {
        skopa_buffer_add_text(yaml, i ? ", " : "");
        if (keys) {
            scalar_add(yaml, keys[i]);
            skopa_buffer_add_text(yaml, ": ");
        }
        scalar_add(yaml, items[i]);
    }
    skopa_buffer_add_char(yaml, keys ? '}' : ']');
}
