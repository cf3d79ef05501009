/* Numbers as digits. Exporters write millions a second, so the exact forms avoid printf. */
#include "table/number.h"

#include <endian.h>
#include <math.h>

#define EIGHT_DIGITS 100000000
#define ZEROS UINT64_C(0x3030303030303030)

__extension__ typedef unsigned __int128 wide;

/* A byte for each of eight digits, the first lowest. Each step splits all the parts at once, and
 * divides by multiplying. */
static inline uint64_t spread_digits(uint64_t value)
{
    uint64_t fours = value / 10000 | value % 10000 << 32;
    uint64_t high = fours * 10486 >> 20 & UINT64_C(0x0000007f0000007f);
    uint64_t pairs = high | (fours - high * 100) << 16;
    high = pairs * 103 >> 10 & UINT64_C(0x000f000f000f000f);
    return high | (pairs - high * 10) << 8;
}

/* Writes all eight bytes, and keeps `count`. */
static inline char *put_digits(char *at, uint64_t digits, int count)
{
    digits = htole64(digits | ZEROS);
    memcpy(at, &digits, sizeof digits);
    return at + count;
}

/* From 1 to eight digits. */
static inline char *put_leading(char *at, uint64_t value)
{
    uint64_t digits = spread_digits(value);
    int zeros = __builtin_ctzll(digits) / 8;
    return put_digits(at, digits >> 8 * zeros, 8 - zeros);
}

char *number_put_unsigned(char *at, uint64_t value)
{
    if (value < 10) {
        *at = (char)('0' + value);
        return at + 1;
    }
    if (value < EIGHT_DIGITS)
        return put_leading(at, value);
    return put_digits(number_put_unsigned(at, value / EIGHT_DIGITS),
                      spread_digits(value % EIGHT_DIGITS), 8);
}

char *number_put_signed(char *at, int64_t value)
{
    if (value >= 0)
        return number_put_unsigned(at, (uint64_t)value);
    *at = '-';
    return number_put_unsigned(at + 1, 0 - (uint64_t)value);
}

static const uint64_t powers_of_ten[] = {1,
                                         10,
                                         100,
                                         1000,
                                         10000,
                                         100000,
                                         1000000,
                                         10000000,
                                         100000000,
                                         1000000000,
                                         10000000000,
                                         100000000000,
                                         1000000000000,
                                         10000000000000,
                                         100000000000000,
                                         1000000000000000,
                                         10000000000000000,
                                         100000000000000000,
                                         1000000000000000000};

#define MOST_DECIMALS 18

static char *drop_zeros(char *end)
{
    while (end[-1] == '0')
        end--;
    return end;
}

/* `digits` over ten to the power of `decimals`, with no zeros at the end of the fraction. */
static char *put_decimal(char *at, uint64_t digits, int decimals)
{
    uint64_t scale = powers_of_ten[decimals];
    at = number_put_unsigned(at, digits / scale);
    if (digits % scale == 0)
        return at;
    /* The added scale keeps the fraction's leading zeros, and its 1 makes room for the point. */
    char *end = number_put_unsigned(at, digits % scale + scale);
    *at = '.';
    return drop_zeros(end);
}

/* The value times ten to the power of `decimals`, rounded half to even as printf does. It is exact,
 * since a mantissa times five to the power of 32 has 128 bits. */
static uint64_t scale_exactly(uint64_t mantissa, int exponent, int decimals)
{
    int half = decimals / 2;
    wide product = (wide)mantissa * (powers_of_ten[half] >> half) *
                   (powers_of_ten[decimals - half] >> (decimals - half));
    int shift = -exponent - decimals;
    return (uint64_t)((product + ((wide)1 << (shift - 1)) - 1 + (product >> shift & 1)) >> shift);
}

/* As "%.17g". */
static char *put_all_digits(char *at, double value)
{
    if (!(value >= 1e-15 && value < 1e15))
        return at + snprintf(at, NUMBER_MAX_SIZE - 1, "%.17g", value);
    int exponent;
    uint64_t mantissa = (uint64_t)(int64_t)(frexp(value, &exponent) * 0x1p53);
    /* The first digit's, or one less. */
    int power = (int)((exponent - 1) * (M_LN2 / M_LN10) + 100) - 100;
    uint64_t digits = scale_exactly(mantissa, exponent - 53, 16 - power);
    if (digits >= powers_of_ten[17])
        digits = scale_exactly(mantissa, exponent - 53, 16 - ++power);
    if (power >= 0)
        return put_decimal(at, digits, 16 - power);
    if (power >= -4)
        return drop_zeros(number_put_unsigned(mempcpy(at, "0.000", (size_t)(1 - power)), digits));
    at = stpcpy(put_decimal(at, digits, 16), power > -10 ? "e-0" : "e-");
    *at = '1';
    at += power <= -10;
    *at = (char)('0' + -power % 10);
    return at + 1;
}

char *number_put_real(char *at, double value)
{
    if (signbit(value))
        *at++ = '-';
    value = fabs(value);
    if (isinf(value))
        return stpcpy(at, "9e999");
    if (value < 1e15 && value == (double)(int64_t)value)
        return number_put_unsigned(at, (uint64_t)(int64_t)value);
    int decimals = MOST_DECIMALS; /* as many as leave 15 digits */
    while (decimals >= 0 && !(value * (double)(int64_t)powers_of_ten[decimals] < 1e15))
        decimals--;
    if (decimals >= 0) {
        /* Both operands of the division are exact, so it rounds as a reader of the digits will. */
        double scale = (double)(int64_t)powers_of_ten[decimals];
        int64_t digits = (int64_t)(value * scale + 0.5);
        if ((double)digits / scale == value)
            return put_decimal(at, (uint64_t)digits, decimals);
    }
    return put_all_digits(at, value);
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
    wide scaled = ((wide)value * part + whole / 2) / whole;
    return scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
}
