/* The encoder, against the examples and rules in protobuf's guide to its encoding. */
#include "harness.h"
#include "protobuf.h"

static const char *take_hex(skopa_buffer *buffer)
{
    skopa_buffer hex = {0};
    for (size_t i = 0; i < buffer->size; i++)
        skopa_buffer_printf(&hex, "%02x", (unsigned char)buffer->data[i]);
    skopa_buffer_free(buffer);
    return test_keep(skopa_buffer_take(&hex));
}

TEST(protobuf_fields_have_their_documented_bytes)
{
    skopa_buffer buffer = {0};
    size_t message = protobuf_open(&buffer, 3);
    protobuf_add_varint(&buffer, 1, 150);
    protobuf_close(&buffer, message);
    CHECK_TEXT(take_hex(&buffer), "1a03089601");
    protobuf_add_text(&buffer, 2, "testing");
    CHECK_TEXT(take_hex(&buffer), "120774657374696e67");
    protobuf_add_varint(&buffer, 1, (uint64_t)-2);
    CHECK_TEXT(take_hex(&buffer), "08feffffffffffffffff01");
    protobuf_add_double(&buffer, 16, 1.0);
    CHECK_TEXT(take_hex(&buffer), "8101000000000000f03f");
}

TEST(protobuf_lengths_take_the_bytes_that_they_need)
{
    static const struct {
        int length;
        const char *start;
    } cases[] = {{127, "0a7f"}, {128, "0a8001"}, {16383, "0aff7f"}, {16384, "0a808001"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        skopa_buffer buffer = {0};
        skopa_buffer expected = {0};
        protobuf_add_text(&buffer, 1, test_format("%0*d", cases[i].length, 7));
        skopa_buffer_add_text(&expected, cases[i].start);
        for (int at = 1; at <= cases[i].length; at++)
            skopa_buffer_add_text(&expected, at < cases[i].length ? "30" : "37");
        CHECK_TEXT(take_hex(&buffer), test_keep(skopa_buffer_take(&expected)));
    }
}
