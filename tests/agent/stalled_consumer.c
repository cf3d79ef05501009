/* The stalled-consumer race, step by step on one thread: halves of five records, a consumer that
 * stalls after record 4, and a producer that goes on to 15. Prints what the consumer reads, and the
 * losses. It is built twice: as it is, and with the double buffer's ownership check taken out. */
#include <skopa/double_buffer.h>

#include <stdio.h>

#define HALF_SIZE (5 * 16)

static struct {
    skopa_double_buffer buffer;
    uint64_t halves[2 * HALF_SIZE / 8];
} memory;

static int lost;

static void produce(uint64_t first, uint64_t last)
{
    for (uint64_t number = first; number <= last; number++) {
        uint64_t *body = skopa_double_buffer_begin(&memory.buffer, HALF_SIZE, sizeof number);
        lost += !body;
        if (body) {
            *body = number;
            skopa_double_buffer_commit(body, 0, sizeof number);
        }
    }
}

static void consume(skopa_double_reader *reader, int most)
{
    uint32_t size;
    const skopa_message *message;
    while (most-- > 0 && (message = skopa_double_buffer_next(reader, false, &size)))
        printf("%d ", (int)*(const uint64_t *)(const void *)(message + 1));
}

int main(void)
{
    skopa_double_reader reader = {.buffer = &memory.buffer, .half_size = HALF_SIZE};
    produce(1, 6);
    consume(&reader, 4);
    produce(7, 15);
    consume(&reader, 100);
    skopa_double_buffer_seal(&reader);
    consume(&reader, 100);
    printf("lost %d\n", lost);
    return 0;
}
