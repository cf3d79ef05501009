/* Choosing the words that tell names apart. Names that are shortened alike form a family, and sets
 * of its members are bit masks, so the work is linear in the length of the names. */
#include "table/namesakes.h"

#include "table/abridge.h"
#include "table/escape.h"

#include <skopa/util/map.h>

#include <ctype.h>
#include <stddef.h>

#define MOST_WORDS 3
#define LONGEST_WORD 60
#define BRACKETS (sizeof "[]" - 1)

/* All zero for a name that is whole, or that came too late for its family. */
struct member {
    uint32_t family;
    uint64_t bit;
};

struct namesakes {
    skopa_map families; /* a shortened name: its members */
    skopa_map words;    /* struct word_key: the members that have it */
};

struct word {
    const char *text;
    size_t size;
};

struct word_key {
    uint32_t family;
    char text[LONGEST_WORD];
};

static bool is_in_word(char byte)
{
    return isalnum((unsigned char)byte) || (unsigned char)byte >= 0x80;
}

/* Begin with {name, 0}. */
static bool next_word(struct word *word)
{
    const char *at = word->text + word->size;
    while (*at && !is_in_word(*at))
        at++;
    *word = (struct word){at, 0};
    while (is_in_word(at[word->size]))
        word->size++;
    return word->size > 0;
}

/* The members that are known to have the word; NULL when out of memory. */
static uint64_t *owners_of(struct namesakes *all, uint32_t family, struct word word)
{
    struct word_key key = {.family = family};
    size_t size = word.size < LONGEST_WORD ? word.size : LONGEST_WORD;
    memcpy(key.text, word.text, size);
    return skopa_map_put(&all->words, &key, offsetof(struct word_key, text) + size, NULL);
}

static bool join_family(struct namesakes *all, const char *name, size_t width,
                        struct member *member)
{
    if (escape_width(name) <= width)
        return true;
    skopa_buffer plain = {0};
    (void)abridge_add_fitted(&plain, name, width);
    const char *text = skopa_buffer_text(&plain);
    uint32_t family = plain.failed ? 0 : skopa_map_intern(&all->families, text, plain.size, NULL);
    skopa_buffer_free(&plain);
    if (!family)
        return false;
    uint64_t *members = skopa_map_value(&all->families, family);
    if (*members != UINT64_MAX) {
        *member = (struct member){family, *members + 1};
        *members |= member->bit;
    }
    return true;
}

static uint64_t rivals_of(const struct namesakes *all, struct member member)
{
    return member.family
               ? *(const uint64_t *)skopa_map_value(&all->families, member.family) & ~member.bit
               : 0;
}

static bool note_words(struct namesakes *all, const char *name, struct member member)
{
    for (struct word word = {name, 0}; rivals_of(all, member) && next_word(&word);) {
        uint64_t *owners = owners_of(all, member.family, word);
        if (!owners)
            return false;
        *owners |= member.bit;
    }
    return true;
}

struct tag {
    struct word words[MOST_WORDS]; /* in the name's order */
    size_t count;
    size_t size;    /* with its brackets, and a space for each word */
    uint64_t alike; /* the rivals that have all its words */
};

static bool is_in_tag(const struct tag *tag, struct word word)
{
    for (size_t i = 0; i < tag->count; i++) {
        if (tag->words[i].size == word.size &&
            memcmp(tag->words[i].text, word.text, word.size) == 0)
            return true;
    }
    return false;
}

/* Best is the word that sets the name apart from most of those that are still alike; then one that
 * is no number; then the rarest, and the shortest. 0 if it tells little. */
static uint64_t rate(struct word word, uint64_t rivals, uint64_t owners, uint64_t alike)
{
    uint64_t lacking = rivals & ~owners;
    bool is_rare = __builtin_popcountll(lacking) > __builtin_popcountll(rivals & owners);
    uint64_t parted = (uint64_t)__builtin_popcountll(lacking & alike);
    uint64_t is_name = !isdigit((unsigned char)*word.text);
    if (!(parted || (is_name && is_rare)) || word.size > LONGEST_WORD)
        return 0;
    return parted << 24 | is_name << 16 | (uint64_t)__builtin_popcountll(lacking) << 8 |
           (LONGEST_WORD - word.size);
}

/* Adds the best word that keeps the tag within `room`, if there is one. */
static bool grow_tag(struct namesakes *all, const char *name, struct member member, size_t room,
                     struct tag *tag)
{
    struct word best = {0};
    uint64_t best_rating = 0;
    uint64_t best_owners = 0;
    for (struct word word = {name, 0}; next_word(&word);) {
        const uint64_t *owners = owners_of(all, member.family, word);
        uint64_t rating = owners ? rate(word, rivals_of(all, member), *owners, tag->alike) : 0;
        if (rating > best_rating && tag->size + 1 + word.size <= room && !is_in_tag(tag, word)) {
            best = word;
            best_rating = rating;
            best_owners = *owners;
        }
    }
    if (!best.text)
        return false;
    size_t at = tag->count++;
    for (; at > 0 && tag->words[at - 1].text > best.text; at--)
        tag->words[at] = tag->words[at - 1];
    tag->words[at] = best;
    tag->size += 1 + best.size;
    tag->alike &= best_owners;
    return true;
}

static void add_stem(skopa_buffer *out, skopa_buffer *stem, size_t width)
{
    const char *name = abridge_unscoped(skopa_buffer_text(stem), width);
    const char *arguments = strrchr(name, '<');
    if (escape_width(name) > width && arguments && strcmp(arguments, "<...>") == 0)
        stem->data[arguments - stem->data] = '\0';
    (void)escape_add_fitted(out, name, width);
}

/* Words that it needs may take two thirds of the width; others only what the bare name leaves. */
static void add_tagged(skopa_buffer *out, struct namesakes *all, const char *name,
                       struct member member, size_t width)
{
    skopa_buffer stem = {0};
    abridge_name(&stem, name, 0);
    size_t bare = escape_width(abridge_unscoped(skopa_buffer_text(&stem), 0));
    size_t spare = width > bare ? width - bare : 0;
    size_t most = spare > width * 2 / 3 ? spare : width * 2 / 3;
    struct tag tag = {.size = BRACKETS, .alike = rivals_of(all, member)};
    while (tag.count < MOST_WORDS && grow_tag(all, name, member, tag.alike ? most : spare, &tag))
        continue;
    if (tag.count == 0)
        (void)abridge_add_fitted(out, name, width);
    else
        add_stem(out, &stem, width - tag.size);
    for (size_t i = 0; i < tag.count; i++)
        skopa_buffer_printf(out, "%s%.*s%s", i == 0 ? " [" : " ", (int)tag.words[i].size,
                            tag.words[i].text, i + 1 == tag.count ? "]" : "");
    out->failed |= stem.failed;
    skopa_buffer_free(&stem);
}

void namesakes_add_fitted(skopa_buffer *out, const char *const *escaped, size_t count, size_t width)
{
    struct namesakes all = {.families.value_size = sizeof(uint64_t),
                            .words.value_size = sizeof(uint64_t)};
    struct member *members = calloc(count + 1, sizeof *members);
    bool good = members != NULL;
    for (size_t i = 0; good && i < count; i++)
        good = join_family(&all, escaped[i], width, &members[i]);
    for (size_t i = 0; good && i < count; i++)
        good = note_words(&all, escaped[i], members[i]);
    for (size_t i = 0; good && i < count; i++) {
        if (rivals_of(&all, members[i]))
            add_tagged(out, &all, escaped[i], members[i], width);
        else
            (void)abridge_add_fitted(out, escaped[i], width);
        skopa_buffer_add_char(out, '\0');
    }
    out->failed |= !good;
    free(members);
    skopa_map_free(&all.words);
    skopa_map_free(&all.families);
}
