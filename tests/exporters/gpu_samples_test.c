/* GPU samples in the csv and sqlite outputs, and in the layout `rocprofv3`. */
#include "../../plugins/pcsample/gpu/wave.h"
#include "pc_fixture.h"
#include "tables.h"

#include <skopa/collector.h>

#define HEADER                                                                                     \
    "\"Sample_Timestamp\",\"Exec_Mask\",\"Dispatch_Id\",\"Instruction\",\"Instruction_Comment\","  \
    "\"Correlation_Id\""
#define TYPE(name) "\"ROCPROFILER_PC_SAMPLING_INSTRUCTION_TYPE_" name "\""
#define REASON(name) "\"ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_" name "\""

TEST(gpu_samples_are_a_table_and_add_up_in_four_more)
{
    tables_export(fixture_begin_waves());
    CHECK_BOTH("gpu_samples",
               "select time_ns, pid, dispatch_id, kernel, offset, instruction, file, line, issued, "
               "stall_reason, count from gpu_samples where instruction = 's_barrier'",
               "100000000|7|3|gemm|280|s_barrier|/src/k.hip|14|0|barrier|50");
    CHECK_BOTH("gpu_sample_kernels", "select * from gpu_sample_kernels",
               "0|gemm|800|0.8|0.1875|waitcnt|0.5625\n1|relu|200|0.2|0.75|ALU dependency|0.25");
    CHECK_BOTH("gpu_sample_instructions",
               "select instruction, samples from gpu_sample_instructions",
               "s_waitcnt|400\nv_fma|300\ns_load|50\ns_barrier|50\nv_max|200");
    CHECK_BOTH("gpu_sample_lines", "select line, samples from gpu_sample_lines",
               "10|400\n12|350\n14|50\n30|200");
    CHECK_BOTH("gpu_sample_stalls", "select * from gpu_sample_stalls",
               "0|gemm|waitcnt|450|0.5625\n0|gemm|ALU dependency|150|0.1875\n"
               "0|gemm|barrier|50|0.0625\n1|relu|ALU dependency|50|0.25");
    CHECK_BOTH("samples", "select count(*) from samples", "0");
    CHECK_BOTH("functions", "select count(*) from functions where function = 'gemm'", "0");
    CHECK_TEXT(process_query(DATABASE, "select sum(count) from gpu_samples join stack_frames using "
                                       "(stack_id) where function = 'k.hip:12'"),
               "350");
}

TEST(host_trap_samples_have_null_for_what_they_do_not_tell)
{
    struct fixture *fixture = fixture_begin("run");
    FIXTURE_WAVE(fixture, "gemm", 0x100, "s_load", 0, 1);
    tables_export(fixture);
    CHECK_BOTH("gpu_sample_instructions",
               "select samples, line, issued_share, stall_reason, stall_share from "
               "gpu_sample_instructions",
               "1||||");
}

TEST(rocprofv3_has_a_row_for_each_sample_in_the_file_of_its_method)
{
    struct fixture *fixture = fixture_begin("run");
    encoder_fact(fixture->encoder, "host", "node-1");
    FIXTURE_WAVE(fixture, "gemm", 0x100, "s_load s4, 0", 12, 2, .time = 10);
    FIXTURE_WAVE(fixture, "gemm", 0x108, "s_nop", 0, 1, .time = 20);
    FIXTURE_WAVE(fixture, "gemm", 0x108, "s_nop", 0, 0, .time = 25);
    FIXTURE_WAVE(fixture, "gemm", 0x110, "v_fma", 14, 1, .issued_type = "texture", .time = 30);
    FIXTURE_WAVE(fixture, "gemm", 0x110, "v_fma", 14, 1, "lost arbitration", .time = 40);
    FIXTURE_WAVE(fixture, "gemm", 0x110, "LDG", 14, 1, "scoreboard", .time = 50);
    fixture_loss(fixture, 1, "pcsample", 22, "they were invalid", SKOPA_SUBJECT_GPU_SAMPLES);
    fixture_finish(fixture);
    struct outcome outcome =
        SUCCEED(SKOPA("export", "run", "-e", "csv", "--set", "exporters.csv.layout=rocprofv3"));
    CHECK_TEXT(test_read_file("run/csv/node-1/7_pc_sampling_host_trap.csv", NULL),
               HEADER "\n"
                      "10,18446744073709551615,3,\"s_load s4, 0\",\"/src/k.hip:12\",9\n"
                      "10,18446744073709551615,3,\"s_load s4, 0\",\"/src/k.hip:12\",9\n"
                      "20,18446744073709551615,3,\"s_nop\",\"\",9\n");
    /* clang-format off */
    CHECK_TEXT(test_read_file("run/csv/node-1/7_pc_sampling_stochastic.csv", NULL),
               HEADER ",\"Wave_Issued_Instruction\",\"Instruction_Type\",\"Stall_Reason\","
               "\"Wave_Count\"\n"
               "30,18446744073709551615,3,\"v_fma\",\"/src/k.hip:14\",9,1,"
               TYPE("TEX") "," REASON("OTHER_WAIT") ",4\n"
               "40,18446744073709551615,3,\"v_fma\",\"/src/k.hip:14\",9,0,"
               TYPE("NO_INST") "," REASON("ARBITER_NOT_WIN") ",4\n"
               "50,18446744073709551615,3,\"LDG\",\"/src/k.hip:14\",9,0,"
               TYPE("NO_INST") ",\"scoreboard\",4\n");
    /* clang-format on */
    CHECK_CONTAINS(outcome.err, "that were lost or invalid: 22");
    CHECK_LACKS(outcome.err, "thinned");
}

TEST(rocprofv3_thins_too_many_samples_in_proportion)
{
    struct fixture *fixture = fixture_begin("run");
    encoder_fact(fixture->encoder, "host", "node-1");
    FIXTURE_WAVE(fixture, "gemm", 0x100, "early", 0, 1000000);
    for (int i = 0; i < 3000; i++)
        FIXTURE_WAVE(fixture, "gemm", 0x108, "late", 0, 1000);
    fixture_finish(fixture);
    struct outcome outcome =
        SUCCEED(SKOPA("export", "run", "-e", "csv", "--set", "exporters.csv.layout=rocprofv3"));
    const char *file = "run/csv/node-1/7_pc_sampling_host_trap.csv";
    CHECK_TEXT(RUN("grep", "-c", "early", file).out, "25000\n");
    CHECK_TEXT(RUN("grep", "-c", "late", file).out, "75000\n");
    CHECK_CONTAINS(outcome.err, "100000 of the 4000000 GPU samples, thinned in proportion");
}

TEST(rocprofv3_spells_every_type_and_reason_of_the_hardware_as_amd_does)
{
    struct fixture *fixture = fixture_begin("run");
    encoder_fact(fixture->encoder, "host", "node-1");
    for (uint8_t code = 0; code < 14; code++) {
        struct wave wave = {.flags = WAVE_HAS_SNAPSHOT | WAVE_ISSUED, .instruction_type = code};
        FIXTURE_WAVE(fixture, "gemm", .count = 1, .issued_type = wave_instruction_type(&wave));
    }
    for (uint8_t code = 0; code < 8; code++) {
        struct wave wave = {.flags = WAVE_HAS_SNAPSHOT, .stall_reason = code};
        FIXTURE_WAVE(fixture, "gemm", .count = 1, .stall_reason = wave_stall_reason(&wave));
    }
    fixture_finish(fixture);
    SUCCEED(SKOPA("export", "run", "-e", "csv", "--set", "exporters.csv.layout=rocprofv3"));
    process_needs("sqlite3");
    SUCCEED(RUN("sqlite3", "rows", ".import --csv run/csv/node-1/7_pc_sampling_stochastic.csv t"));
    CHECK_TEXT(process_query("rows", "select group_concat(substr(Instruction_Type, 42), ' ') from "
                                     "t where Wave_Issued_Instruction"),
               "VALU MATRIX SCALAR TEX LDS FLAT EXPORT MESSAGE BARRIER BRANCH_NOT_TAKEN "
               "BRANCH_TAKEN JUMP OTHER NO_INST");
    CHECK_TEXT(process_query("rows", "select group_concat(substr(Stall_Reason, 55), ' ') from t "
                                     "where not Wave_Issued_Instruction"),
               "NO_INSTRUCTION_AVAILABLE ALU_DEPENDENCY WAITCNT INTERNAL_INSTRUCTION BARRIER_WAIT "
               "ARBITER_NOT_WIN ARBITER_WIN_EX_STALL OTHER_WAIT");
}
