/* The reasons for an empty table of kernels, from the filter that dispatches got furthest in. */
#include "tally.h"

#include "settings.h"

#include <skopa/omissions.h>

#define NAMES_SHOWN 3

void tally_pass_over(struct tally *tally, enum filter filter, const char *name)
{
    tally->passed_over[filter] = true;
    if (filter == FILTER_NAME && tally->refused_count++ < NAMES_SHOWN)
        skopa_buffer_printf(&tally->refused, "%s%s", tally->refused.size ? "; " : "", name);
}

static void find_reason(struct tally *tally, const char *filters, skopa_error *notice)
{
    if (tally->passed_over[FILTER_RANGE]) {
        skopa_fail(notice, SKOPA_OK,
                   "no kernel was recorded: the program ended before the range (%s)", filters);
        skopa_advise(notice, "The range counts a process's dispatches that pass the other filters. "
                             "Begin it lower.");
    } else if (tally->passed_over[FILTER_SELECTION]) {
        skopa_fail(notice, SKOPA_OK,
                   "no kernel was recorded: all were launched outside the selection");
        skopa_advise(notice, "A kernel is kept if the thread that launches it is selected then. "
                             "Check regions, delay and duration.");
    } else if (tally->passed_over[FILTER_NAME]) {
        skopa_fail(notice, SKOPA_OK, "no kernel was recorded: none passed the filter (%s)",
                   filters);
        skopa_advise(notice, "The program ran %s%s. A run with no filter shows every name.",
                     skopa_buffer_text(&tally->refused),
                     tally->refused_count > NAMES_SHOWN ? " and more" : "");
    } else if (tally->has_launch_calls) {
        skopa_fail(notice, SKOPA_OK,
                   "no kernel was recorded: the program made HIP launch calls, but no dispatch "
                   "reached the queues that skopa watches");
        skopa_advise(notice, "Check that the launches succeed, with hipGetLastError. If they do, "
                             "this ROCm makes its queues in a way that is newer than this skopa.");
    } else {
        skopa_fail(notice, SKOPA_OK,
                   "no kernel was recorded: the program started the HSA runtime and launched none");
    }
}

static bool has_signs_of_work(const struct tally *tally)
{
    bool found = tally->has_launch_calls || tally->has_losses;
    for (size_t i = 0; i < FILTER_COUNT; i++)
        found |= tally->passed_over[i];
    return found;
}

void tally_explain(struct tally *tally, const skopa_host *host, skopa_stream *stream)
{
    skopa_buffer filters = {0};
    settings_describe_filters(host, &filters);
    if (filters.size > 0) {
        skopa_error omission;
        skopa_fail(&omission, SKOPA_OK, "kernels were filtered (%.900s)",
                   skopa_buffer_text(&filters));
        skopa_omit(host, stream, SKOPA_SUBJECT_GPU_WORK, omission.what);
    }
    /* Many a program starts the runtime only because one of its libraries looks for GPUs. */
    bool is_expected = !host->is_optional || has_signs_of_work(tally);
    if (!tally->has_dispatches && is_expected) {
        skopa_error notice;
        find_reason(tally, skopa_buffer_text(&filters), &notice);
        if (tally->has_losses) {
            skopa_fail(&notice, SKOPA_OK, "no kernel was recorded, and some records were lost");
            skopa_advise(&notice, "The table of losses says why.");
        }
        host->notice(host, &notice);
    }
    skopa_buffer_free(&filters);
}
