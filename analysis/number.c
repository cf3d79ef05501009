/* Numbers as digits. Exporters write millions a second, so the exact forms avoid printf. */
#include "number.h"

#include <math.h>

static char *put_pair(char *at, uint32_t value)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    memcpy(at, pairs + (size_t)value * 2, 2);
    return at + 2;
}

static char *put_leading(char *at, uint32_t value)
{
    if (value >= 10)
        return put_pair(at, value);
    *at = (char)('0' + value);
    return at + 1;
}

/* Four digits at a time, whose two halves the processor works on at once. */
char *number_put_unsigned(char *at, uint64_t value)
{
    uint32_t groups[4];
    size_t count = 0;
    for (; value >= 10000; value /= 10000)
        groups[count++] = (uint32_t)(value % 10000);
    uint32_t first = (uint32_t)value;
    at =
        first >= 100 ? put_pair(put_leading(at, first / 100), first % 100) : put_leading(at, first);
    while (count > 0) {
        uint32_t group = groups[--count];
        at = put_pair(put_pair(at, group / 100), group % 100);
    }
    return at;
}

char *number_put_signed(char *at, int64_t value)
{
    if (value >= 0)
        return number_put_unsigned(at, (uint64_t)value);
    *at = '-';
    return number_put_unsigned(at + 1, 0 - (uint64_t)value);
}

static char *put_decimal(char *at, uint64_t digits, uint64_t scale)
{
    at = number_put_unsigned(at, digits / scale);
    if (scale == 1)
        return at;
    /* The added scale keeps the fraction's leading zeros, and its 1 makes room for the point. */
    char *end = number_put_unsigned(at, digits % scale + scale);
    *at = '.';
    return end;
}

char *number_put_real(char *at, double value)
{
    if (signbit(value))
        *at++ = '-';
    value = fabs(value);
    if (isinf(value))
        return stpcpy(at, "9e999");
    /* Both operands of the division are exact, so it rounds as a reader of the digits will. */
    for (uint64_t scale = 1; scale <= UINT64_C(1000000000000000000); scale *= 10) {
        double scaled = value * (double)scale;
        if (!(scaled < 1e15))
            break;
        uint64_t digits = (uint64_t)(int64_t)(scaled + 0.5);
        if ((double)digits / (double)scale == value)
            return put_decimal(at, digits, scale);
    }
    return at + snprintf(at, NUMBER_MAX_SIZE - 1, "%.17g", value);
}

void number_add_count(skopa_buffer *out, uint64_t count)
{
    char digits[NUMBER_MAX_SIZE];
    size_t size = (size_t)(number_put_unsigned(digits, count) - digits);
    for (size_t i = 0; i < size; i++) {
        if (i > 0 && (size - i) % 3 == 0)
            skopa_buffer_add_char(out, ',');
        skopa_buffer_add_char(out, digits[i]);
    }
}

/* Three significant digits, in the largest of `units` that leaves a whole part. */
static void add_scaled(skopa_buffer *out, double value, double step, const char *const *units)
{
    size_t unit = 0;
    for (; units[unit + 1] && fabs(value) >= step - 0.5; unit++)
        value /= step;
    int decimals = fabs(value) < 9.995 ? 2 : fabs(value) < 99.95 ? 1 : 0;
    skopa_buffer_printf(out, "%.*f %s", unit > 0 ? decimals : 0, value, units[unit]);
}

void number_add_duration(skopa_buffer *out, double nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s", NULL};
    add_scaled(out, nanoseconds, 1000, units);
}

void number_add_size(skopa_buffer *out, double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", NULL};
    add_scaled(out, bytes, 1024, units);
}

void number_add_share(skopa_buffer *out, double share)
{
    if (share > 0 && share < 0.0005)
        skopa_buffer_add_text(out, "<0.1%");
    else
        skopa_buffer_printf(out, "%.1f%%", share > 0.999 && share < 1 ? 99.9 : share * 100);
}

uint64_t number_scale(uint64_t value, uint64_t part, uint64_t whole)
{
    __extension__ typedef unsigned __int128 wide;
    wide scaled = ((wide)value * part + whole / 2) / whole;
    return scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
}
