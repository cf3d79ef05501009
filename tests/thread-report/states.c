/* Writing known states and waits. */
#include "states.h"

struct fixture *states_begin(const char *method, uint64_t duration)
{
    struct fixture *fixture = fixture_begin("run");
    encoder_fact(fixture->encoder, "threads.method", method);
    encoder_number_fact(fixture->encoder, "duration_ns", duration * MILLISECOND);
    return fixture;
}

void states_add(struct fixture *fixture, skopa_track_id thread, uint64_t start, const char *script)
{
    for (char *rest = test_keep(strdup(script)); *rest; rest += *rest == ' ') {
        const char *state = *rest == 'r'   ? SKOPA_STATE_RUNNABLE
                            : *rest == 'w' ? SKOPA_STATE_WAITING
                            : *rest == 'u' ? SKOPA_STATE_UNKNOWN
                                           : NULL;
        uint64_t cpu = state ? SKOPA_MISSING_UNSIGNED : strtoull(rest, &rest, 10);
        uint64_t duration = strtoull(rest + 1, &rest, 10);
        fixture_record(fixture, skopa_schema_thread_states(), thread, start * MILLISECOND,
                       FIXTURE_VALUES(fixture_text(fixture, state ? state : SKOPA_STATE_RUNNING),
                                      {duration * MILLISECOND}, {cpu}, {0}));
        start += duration;
    }
}

void states_add_wait(struct fixture *fixture, skopa_track_id thread, struct known_wait wait)
{
    fixture_record(fixture, skopa_schema_waits(), thread, wait.start * MILLISECOND,
                   FIXTURE_VALUES(fixture_text(fixture, wait.reason), {wait.duration * MILLISECOND},
                                  fixture_text(fixture, wait.call),
                                  {fixture_stack(fixture, wait.frames, SKOPA_STACK_COMPLETE)},
                                  {(wait.weight ? wait.weight : wait.duration) * MILLISECOND},
                                  {wait.unselected * MILLISECOND}));
}

void states_add_sample(struct fixture *fixture, skopa_track_id thread, uint64_t time,
                       const char *frames, uint64_t weight)
{
    fixture_sample(fixture, thread, time * MILLISECOND, frames, weight * MILLISECOND);
}

struct fixture *states_begin_pair(const char *method)
{
    struct fixture *fixture = states_begin(method, 1000);
    skopa_track_id process = fixture_process(fixture, 7, 0, "app", "app");
    skopa_track_id app = fixture_thread(fixture, 7, 7, "app");
    skopa_track_id reader = fixture_thread(fixture, 7, 8, "reader");
    states_add(fixture, app, 0, "0:50 0:50 w600 r20 1:230 w50");
    states_add(fixture, reader, 100, "0:100 w500 0:50 r10 0:40");
    states_add_wait(fixture, app,
                    (struct known_wait){SKOPA_WAIT_FOR_LOCK, "futex",
                                        "_start;main;update;libc.so.6!pthread_mutex_lock;libc.so.6!"
                                        "__lll_lock_wait",
                                        .start = 100, .duration = 600});
    states_add_wait(fixture, reader,
                    (struct known_wait){SKOPA_WAIT_FOR_IO, "read",
                                        "libc.so.6!clone;fetch;libc.so.6!read", .start = 200,
                                        .duration = 500});
    fixture_record(fixture, skopa_schema_process_memory(), process, 0, FIXTURE_VALUES({4096}));
    fixture_record(fixture, skopa_schema_process_memory(), process, 900 * MILLISECOND,
                   FIXTURE_VALUES({1024}));
    fixture_record(fixture, skopa_schema_process_io(), process, 0,
                   FIXTURE_VALUES({1000 * MILLISECOND}, {800}, {600}, {400}, {200}, {0}));
    return fixture;
}

const char *states_export(void)
{
    SUCCEED(SKOPA("export", "run", "-e", "sqlite"));
    return "run/profile.sqlite";
}
