/* Integer arithmetic throughout: through a double, 0.29s would not be 290 ms. */
#include "base/units.h"

#include "base/clock.h"
#include "base/suggest.h"

#include <inttypes.h>
#include <strings.h>

#define DIGITS "0123456789"

struct unit {
    const char *name;
    uint64_t factor;
    const char *other_names[4];
};

struct quantity {
    const char *name;
    const char *example;
    bool needs_unit;
    size_t written_count; /* the first units, smallest first, are those that skopa writes */
    struct unit units[10];
};

static const struct quantity duration = {
    "duration",
    "250ms or 1.5s",
    true,
    6,
    {{"ns", 1, {"nsec"}},
     {"us", 1000, {"usec", "\xc2\xb5s", "\xce\xbcs"}},
     {"ms", SKOPA_MILLISECOND, {"msec", "millisecond", "milliseconds"}},
     {"s", SKOPA_SECOND, {"sec", "secs", "second", "seconds"}},
     {"min", 60 * SKOPA_SECOND, {"m", "mins", "minute", "minutes"}},
     {"h", 3600 * SKOPA_SECOND, {"hr", "hour", "hours"}}}};

static const struct quantity size = {"size",
                                     "64KiB or 4MiB",
                                     false,
                                     5,
                                     {{"B", 1, {"byte", "bytes"}},
                                      {"KiB", UINT64_C(1) << 10, {"K"}},
                                      {"MiB", UINT64_C(1) << 20, {"M"}},
                                      {"GiB", UINT64_C(1) << 30, {"G"}},
                                      {"TiB", UINT64_C(1) << 40, {"T"}},
                                      {"KB", 1000, {NULL}},
                                      {"MB", 1000000, {NULL}},
                                      {"GB", 1000000000, {NULL}},
                                      {"TB", 1000000000000, {NULL}}}};

/* 0 when there is no such unit. */
static uint64_t find_factor(const struct quantity *quantity, const char *name, skopa_error *error)
{
    struct suggestion suggestion = {.typed = name};
    for (const struct unit *unit = quantity->units; unit->name; unit++) {
        bool found = strcasecmp(name, unit->name) == 0;
        for (size_t i = 0; i < SKOPA_COUNT_OF(unit->other_names) && unit->other_names[i]; i++)
            found = found || strcasecmp(name, unit->other_names[i]) == 0;
        if (found)
            return unit->factor;
        suggest_consider(&suggestion, unit->name);
    }
    skopa_fail(error, SKOPA_ERROR_INVALID, "'%s' is not a unit of %s", name, quantity->name);
    suggest_advise(&suggestion, "units", error);
    return 0;
}

/* Adds `factor` times the decimal number at `digits`. False past INT64_MAX. */
static bool add_product(const char *digits, uint64_t factor, uint64_t *sum)
{
    uint64_t whole = 0;
    for (; *digits >= '0' && *digits <= '9'; digits++) {
        if (whole > INT64_MAX / 10)
            return false;
        whole = whole * 10 + (uint64_t)(*digits - '0');
    }
    uint64_t part = 0;
    for (size_t i = *digits == '.' ? strspn(digits + 1, DIGITS) : 0; i > 0; i--)
        part = (part + (uint64_t)(digits[i] - '0') * factor) / 10;
    return whole <= INT64_MAX / factor &&
           !__builtin_add_overflow(*sum, whole * factor + part, sum) && *sum <= INT64_MAX;
}

static bool parse(const struct quantity *quantity, const char *text, uint64_t *result,
                  skopa_error *error)
{
    uint64_t sum = 0;
    const char *first = text + strspn(text, " ");
    const char *at = first;
    do {
        const char *number = at;
        at += strspn(at, DIGITS);
        if (*at == '.' && strspn(at + 1, DIGITS) > 0)
            at += 1 + strspn(at + 1, DIGITS);
        bool has_digits = at > number;
        bool is_zero = number + strspn(number, "0.") >= at;
        at += strspn(at, " ");
        char unit[SUGGEST_MAX_NAME];
        size_t length = strcspn(at, DIGITS "., -");
        (void)snprintf(unit, sizeof unit, "%.*s", (int)length, at);
        at += length + strspn(at + length, " ");
        if (!has_digits || (!unit[0] && (*at || number != first))) {
            skopa_fail(error, SKOPA_ERROR_INVALID, "'%.80s' is not a %s", text, quantity->name);
            return skopa_advise(error, "Write a number and a unit, as in %s.", quantity->example);
        }
        if (!unit[0] && quantity->needs_unit && !is_zero) {
            skopa_fail(error, SKOPA_ERROR_INVALID, "'%.80s' needs a unit", text);
            return skopa_advise(error, "Write %.80ss for seconds, or %.80sms.", first, first);
        }
        uint64_t factor = unit[0] ? find_factor(quantity, unit, error) : 1;
        if (factor == 0)
            return false;
        if (!add_product(number, factor, &sum))
            return skopa_fail(error, SKOPA_ERROR_LIMIT, "'%.80s' is too large", text);
    } while (*at);
    *result = sum;
    return true;
}

bool units_parse_duration(const char *text, uint64_t *nanoseconds, skopa_error *error)
{
    return parse(&duration, text, nanoseconds, error);
}

bool units_parse_size(const char *text, uint64_t *bytes, skopa_error *error)
{
    return parse(&size, text, bytes, error);
}

static void add(const struct quantity *quantity, skopa_buffer *text, uint64_t value)
{
    const struct unit *unit = &quantity->units[quantity->written_count - 1];
    while (value % unit->factor != 0)
        unit--;
    skopa_buffer_printf(text, "%" PRIu64 "%s", value / unit->factor, value ? unit->name : "");
}

void units_add_duration(skopa_buffer *text, uint64_t nanoseconds)
{
    add(&duration, text, nanoseconds);
}

void units_add_size(skopa_buffer *text, uint64_t bytes)
{
    add(&size, text, bytes);
}
