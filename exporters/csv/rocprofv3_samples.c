/* A sample is stochastic if it tells whether the wave issued. */
#include "rocprofv3_samples.h"

#include <inttypes.h>

#define HOST_TRAP_COLUMNS 6
#define TYPE(name) "ROCPROFILER_PC_SAMPLING_INSTRUCTION_TYPE_" name
#define REASON(name) "ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_" name

static const struct column columns[] = {{"Sample_Timestamp", CELL_UNSIGNED, NULL},
                                        {"Exec_Mask", CELL_UNSIGNED, NULL},
                                        {"Dispatch_Id", CELL_UNSIGNED, NULL},
                                        {"Instruction", CELL_TEXT, NULL},
                                        {"Instruction_Comment", CELL_TEXT, NULL},
                                        {"Correlation_Id", CELL_UNSIGNED, NULL},
                                        {"Wave_Issued_Instruction", CELL_UNSIGNED, NULL},
                                        {"Instruction_Type", CELL_TEXT, NULL},
                                        {"Stall_Reason", CELL_TEXT, NULL},
                                        {"Wave_Count", CELL_UNSIGNED, NULL}};

struct spelling {
    const char *ours;
    const char *theirs;
};

/* The first of each is for a sample with no word: AMD's hardware fills both fields in any case. */
static const struct spelling types[] = {{"none", TYPE("NO_INST")},
                                        {"VALU", TYPE("VALU")},
                                        {"matrix", TYPE("MATRIX")},
                                        {"scalar", TYPE("SCALAR")},
                                        {"texture", TYPE("TEX")},
                                        {"LDS", TYPE("LDS")},
                                        {"flat", TYPE("FLAT")},
                                        {"export", TYPE("EXPORT")},
                                        {"message", TYPE("MESSAGE")},
                                        {"barrier", TYPE("BARRIER")},
                                        {"branch not taken", TYPE("BRANCH_NOT_TAKEN")},
                                        {"branch taken", TYPE("BRANCH_TAKEN")},
                                        {"jump", TYPE("JUMP")},
                                        {"other", TYPE("OTHER")},
                                        {NULL, NULL}};

static const struct spelling reasons[] = {{"other", REASON("OTHER_WAIT")},
                                          {"no instruction", REASON("NO_INSTRUCTION_AVAILABLE")},
                                          {"ALU dependency", REASON("ALU_DEPENDENCY")},
                                          {"waitcnt", REASON("WAITCNT")},
                                          {"internal instruction", REASON("INTERNAL_INSTRUCTION")},
                                          {"barrier", REASON("BARRIER_WAIT")},
                                          {"lost arbitration", REASON("ARBITER_NOT_WIN")},
                                          {"execution stall", REASON("ARBITER_WIN_EX_STALL")},
                                          {NULL, NULL}};

const struct domain_files *rocprofv3_sample_files(enum domain domain)
{
    static const struct domain_files host_trap = {
        .trace = {"pc_sampling_host_trap", columns, HOST_TRAP_COLUMNS, 0}};
    static const struct domain_files stochastic = {.trace =
                                                       TABLE("pc_sampling_stochastic", columns)};
    return domain == DOMAIN_HOST_TRAP ? &host_trap : &stochastic;
}

/* Another vendor's word stays as it is. */
static struct cell respell(const char *word, const struct spelling *spellings)
{
    for (; spellings->ours; spellings++) {
        if (!word || strcmp(word, spellings->ours) == 0)
            return cell_text(spellings->theirs);
    }
    return cell_text(word);
}

static const char *text_of(const skopa_catalog *catalog, skopa_value id)
{
    return catalog->string(catalog, (skopa_string_id)id.u);
}

static void write_comment(const skopa_catalog *catalog, const skopa_value *values,
                          struct trace_row *row)
{
    const char *file = text_of(catalog, values[SKOPA_GPU_SAMPLE_FILE]);
    uint64_t line = values[SKOPA_GPU_SAMPLE_LINE].u;
    row->comment[0] = '\0';
    if (file && line != SKOPA_MISSING_UNSIGNED)
        (void)snprintf(row->comment, sizeof row->comment, "%.*s:%" PRIu64, ROCPROFV3_MAX_PATH, file,
                       line);
}

void rocprofv3_describe_sample(const skopa_catalog *catalog, const skopa_record *record,
                               struct trace_row *row)
{
    const skopa_value *values = skopa_record_values(record);
    const char *instruction = text_of(catalog, values[SKOPA_GPU_SAMPLE_INSTRUCTION]);
    const char *type = text_of(catalog, values[SKOPA_GPU_SAMPLE_INSTRUCTION_TYPE]);
    uint64_t issued = values[SKOPA_GPU_SAMPLE_ISSUED].u;
    row->domain = issued == SKOPA_MISSING_UNSIGNED ? DOMAIN_HOST_TRAP : DOMAIN_STOCHASTIC;
    row->pid = id_or_zero(values[SKOPA_GPU_SAMPLE_PID].u);
    row->count = values[SKOPA_GPU_SAMPLE_COUNT].u;
    row->duration = 0;
    write_comment(catalog, values, row);
    struct cell *cells = row->cells;
    *cells++ = cell_unsigned(record->time);
    *cells++ = cell_unsigned(values[SKOPA_GPU_SAMPLE_EXEC_MASK].u);
    *cells++ = cell_unsigned(id_or_zero(values[SKOPA_GPU_SAMPLE_DISPATCH].u));
    *cells++ = cell_text(instruction ? instruction : "");
    *cells++ = cell_text(row->comment);
    *cells++ = cell_unsigned(id_or_zero(values[SKOPA_GPU_SAMPLE_CORRELATION].u));
    *cells++ = cell_unsigned(issued != 0);
    *cells++ = respell(!type && issued ? "other" : type, types);
    *cells++ = respell(text_of(catalog, values[SKOPA_GPU_SAMPLE_STALL_REASON]), reasons);
    *cells = cell_optional(values[SKOPA_GPU_SAMPLE_WAVE_COUNT].u);
}
