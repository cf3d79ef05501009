/* Reading and classifying the system call of a sleeping thread. */
#include "harness.h"
#include "threads/calls.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>

static const char *reason(long number, uint64_t first, uint64_t second)
{
    return call_classify(&(struct call){.number = number, .arguments = {first, second}}).reason;
}

TEST(each_form_of_the_syscall_file_is_read)
{
    struct call call;
    REQUIRE(call_parse("202 0x1 0x80 0x2 0x0 0x0 0xffffffff 0x7ffc10 0x7f20\n", &call));
    CHECK(call.number == 202 && call.arguments[1] == 0x80 && call.arguments[5] == 0xffffffff);
    CHECK(call.sp == 0x7ffc10 && call.pc == 0x7f20);
    REQUIRE(call_parse("-1 0x7ffc10 0x7f20\n", &call));
    CHECK(call.number == CALL_NONE && call.sp == 0x7ffc10 && call.pc == 0x7f20);
    CHECK(!call_parse("running\n", &call));
    CHECK(!call_parse("0 0x1 0x2\n", &call));
    CHECK(!call_parse("", &call));
}

TEST(a_calls_arguments_can_decide_its_reason)
{
    CHECK_TEXT(reason(SYS_fcntl, 3, F_SETLKW), "lock");
    CHECK_TEXT(reason(SYS_fcntl, 3, F_GETFL), "other");
    CHECK_TEXT(reason(SYS_ppoll, 0x1000, 2), "poll");
    CHECK_TEXT(reason(SYS_ppoll, 0x1000, 0), "sleep");
    CHECK_TEXT(reason(SYS_pselect6, 4, 0), "poll");
    CHECK_TEXT(reason(SYS_pselect6, 0, 0x1000), "sleep");
    CHECK_TEXT(reason(SYS_wait4, 0, 0), "child");
    CHECK_TEXT(reason(CALL_NONE, 0, 0), "other");
    CHECK_TEXT(reason(100000, 0, 0), "other");
    struct call narrow = {.number = SYS_read, .sp = 0xffffd000, .pc = 0xf7fc0000};
    CHECK_TEXT(call_classify(&narrow).reason, "other");
}

TEST(a_restarted_call_is_known_by_the_arguments_that_it_keeps)
{
    struct call call = {.number = SYS_restart_syscall, .arguments = {CLOCK_REALTIME, 0, 0x7ffc10}};
    CHECK_TEXT(call_classify(&call).reason, "sleep");
    call = (struct call){.number = SYS_restart_syscall,
                         .arguments = {0x5500aa10, FUTEX_WAIT_BITSET_PRIVATE, 0, 0x7ffc10}};
    CHECK_TEXT(call_classify(&call).reason, "lock");
    call = (struct call){.number = SYS_restart_syscall, .arguments = {0x5500aa10, 2, 5000}};
    CHECK_TEXT(call_classify(&call).reason, "poll");
}
