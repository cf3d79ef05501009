/* Numbers as digits: exactly for programs, and rounded with a unit for people. */
#ifndef ANALYSIS_NUMBER_H
#define ANALYSIS_NUMBER_H

#include <skopa/util/buffer.h>

#define NUMBER_MAX_SIZE 32

/* Each writes at most NUMBER_MAX_SIZE bytes, and returns where the number ends, unterminated. */
char *number_put_unsigned(char *at, uint64_t value);
char *number_put_signed(char *at, int64_t value);
/* Reads back as the same double. An infinity is 9e999, which is a number in CSV and JSON too. */
char *number_put_real(char *at, double value);

/* 1,234,567 */
void number_add_count(skopa_buffer *out, uint64_t count);
/* 12 ns, 1.23 ms, 4000 s */
void number_add_duration(skopa_buffer *out, double nanoseconds);
/* 12 B, 1.50 MiB */
void number_add_size(skopa_buffer *out, double bytes);
/* 12.3% for 0.123. Only nothing reads 0.0%, and only all reads 100.0%. */
void number_add_share(skopa_buffer *out, double share);

/* Sums stop at the largest value, so that a damaged record cannot make one small. */
static inline uint64_t number_sum(uint64_t first, uint64_t second)
{
    return first + second < first ? UINT64_MAX : first + second;
}

/* The nearest whole number to an amount that is not negative. */
static inline uint64_t number_round(double amount)
{
    return amount < 0x1p64 ? (uint64_t)__builtin_round(amount) : UINT64_MAX;
}

static inline double number_dot(const double *one, const double *other, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += one[i] * other[i];
    return sum;
}

/* value * part / whole, rounded. `whole` is not 0. */
uint64_t number_scale(uint64_t value, uint64_t part, uint64_t whole);

#endif
