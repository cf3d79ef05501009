/* The tables give each opcode's operands, sixteen opcodes to a row:
 *
 *   .  none          m  ModRM           b  an 8-bit immediate       B  ModRM, then that
 *   x  invalid       w  16 bits         z  32 bits, or 16 after 66  Z  ModRM, then that
 *   p  a prefix      e  24 bits         v  as z, or 64 with REX.W   a  an address
 *   g  ModRM, then for TEST alone an immediate                                            */
#include "unwind/x86_64_format.h"

#define MAX_INSTRUCTION_SIZE 15

static const char one_byte_forms[] = "mmmmbzxxmmmmbzx."
                                     "mmmmbzxxmmmmbzxx"
                                     "mmmmbzpxmmmmbzpx"
                                     "mmmmbzpxmmmmbzpx"
                                     "pppppppppppppppp"
                                     "................"
                                     "xx.mppppzZbB...."
                                     "bbbbbbbbbbbbbbbb"
                                     "BZxBmmmmmmmmmmmm"
                                     "..........x....."
                                     "aaaa....bz......"
                                     "bbbbbbbbvvvvvvvv"
                                     "BBw...BZe.w..bx."
                                     "mmmmxxx.mmmmmmmm"
                                     "bbbbbbbbzzxb...."
                                     "p.pp..gg......mm";

static const char two_byte_forms[] = "mmmmx.....x.xm.B"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmxxxxmmmmmmmm"
                                     "......x..x.xxxxx"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "BBBBmmm.mmmmmmmm"
                                     "zzzzzzzzzzzzzzzz"
                                     "mmmmmmmmmmmmmmmm"
                                     "...mBmxx...mBmmm"
                                     "mmmmmmmmmmBmmmmm"
                                     "mmBmBBBm........"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm";

_Static_assert(sizeof one_byte_forms == 257 && sizeof two_byte_forms == 257, "one per opcode");

enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };

struct prefixes {
    unsigned rex;
    bool short_operand;
    bool short_address;
    bool segment; /* fs or gs */
};

/* Gives the first byte that is no prefix. */
static unsigned read_prefixes(struct bytes *bytes, struct prefixes *prefixes)
{
    unsigned byte = bytes_byte(bytes);
    for (int i = 0; i < MAX_INSTRUCTION_SIZE && one_byte_forms[byte] == 'p'; i++) {
        prefixes->rex = (byte & 0xf0) == 0x40 ? byte : 0;
        prefixes->short_operand |= byte == 0x66;
        prefixes->short_address |= byte == 0x67;
        prefixes->segment |= byte == 0x64 || byte == 0x65;
        byte = bytes_byte(bytes);
    }
    return byte;
}

/* Gives the form. */
static char read_opcode(struct bytes *bytes, unsigned first, struct x86_fields *fields)
{
    fields->opcode = first;
    fields->is_vector = first == 0xc4 || first == 0xc5 || first == 0x62;
    if (fields->is_vector) {
        uint64_t payload = bytes_unsigned(bytes, first == 0xc5 ? 1 : first == 0xc4 ? 2 : 3);
        fields->map = first == 0xc5 ? 1 : payload & 7;
        fields->opcode = bytes_byte(bytes);
    } else if (first == 0x0f) {
        unsigned second = bytes_byte(bytes);
        fields->map = second == 0x38 ? 2 : second == 0x3a ? 3 : 1;
        fields->opcode = fields->map == 1 ? second : bytes_byte(bytes);
    }
    if (fields->map > 1)
        return fields->map == 3 ? 'B' : 'm';
    if (fields->map == 1)
        return two_byte_forms[fields->opcode];
    return (char)(fields->is_vector ? 'x' : one_byte_forms[fields->opcode]);
}

static void read_modrm(struct bytes *bytes, const struct prefixes *prefixes,
                       struct x86_fields *fields)
{
    unsigned modrm = bytes_byte(bytes);
    unsigned mode = modrm >> 6;
    unsigned base = modrm & 7;
    bool has_sib = mode != 3 && base == 4;
    bool is_simple = !prefixes->segment && !prefixes->short_address;
    if (has_sib) {
        unsigned sib = bytes_byte(bytes);
        base = sib & 7;
        is_simple &= (sib >> 3 & 7) == 4 && !(prefixes->rex & REX_X);
    }
    fields->reg = (modrm >> 3 & 7) | (prefixes->rex & REX_R ? 8 : 0);
    fields->operand = base | (prefixes->rex & REX_B ? 8 : 0);
    fields->in_memory = mode != 3;
    bool baseless = mode == 0 && base == 5;
    if (baseless)
        fields->operand = has_sib ? X86_NO_BASE : X86_RIP_BASE;
    if (fields->in_memory && !is_simple)
        fields->operand = X86_NO_BASE;
    if (mode == 1 || mode == 2 || baseless)
        fields->displacement = bytes_signed(bytes, mode == 1 ? 1 : 4);
}

static size_t immediate_size(char form, const struct prefixes *prefixes,
                             const struct x86_fields *fields)
{
    size_t full = prefixes->short_operand && !fields->is_wide ? 2 : 4;
    switch (form) {
    case 'b':
    case 'B':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'z':
    case 'Z':
        return full;
    case 'v':
        return fields->is_wide ? 8 : full;
    case 'a':
        return prefixes->short_address ? 4 : 8;
    case 'g':
        return (fields->reg & 7) > 1 ? 0 : fields->opcode == 0xf6 ? 1 : full;
    default:
        return 0;
    }
}

bool x86_split(struct bytes *bytes, struct x86_fields *fields)
{
    *fields = (struct x86_fields){0};
    struct prefixes prefixes = {0};
    char form = read_opcode(bytes, read_prefixes(bytes, &prefixes), fields);
    if (form == 'x' || form == 'p')
        return false;
    fields->is_wide = prefixes.rex & REX_W;
    fields->operand = (fields->opcode & 7) | (prefixes.rex & REX_B ? 8 : 0);
    if (form == 'm' || form == 'B' || form == 'Z' || form == 'g')
        read_modrm(bytes, &prefixes, fields);
    size_t size = immediate_size(form, &prefixes, fields);
    if (size > 0)
        fields->immediate = bytes_signed(bytes, size);
    return !bytes->failed;
}
