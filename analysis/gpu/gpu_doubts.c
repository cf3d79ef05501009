/* The causes for which GPU work can be missing from a capture. */
#include "gpu/gpu_doubts.h"

/* This and the next two return how many causes there are so far. `out` may be NULL. */
static size_t add_cause(skopa_buffer *out, size_t count, const char *cause)
{
    if (out)
        skopa_buffer_printf(out, "%s%s", count > 0 ? "; " : "", cause);
    return count + 1;
}

static size_t add_omissions(skopa_buffer *out, size_t count, const struct profile *profile,
                            const char *subject)
{
    for (uint32_t id = 1; id <= skopa_map_count(&profile->omissions); id++) {
        const struct omission *omission = skopa_map_value(&profile->omissions, id);
        if (is_same_text(omission->subject, subject))
            count = add_cause(out, count, omission->cause);
    }
    return count;
}

static size_t add_causes(skopa_buffer *out, const struct profile *profile)
{
    bool complete = facts_tell_of_completion(profile->catalog);
    size_t count = add_omissions(out, 0, profile, SKOPA_SUBJECT_GPU_WORK);
    count = add_omissions(out, count, profile, SKOPA_SUBJECT_GPU_COPIES);
    if (facts_selection(profile->catalog))
        count = add_cause(out, count, "only work launched in the selection was kept");
    if (facts_filter_has_tasks(profile->catalog))
        count = add_cause(out, count, "only the work of the chosen processes and threads was kept");
    if (profile_may_have_lost(profile, SKOPA_SUBJECT_GPU_WORK) > 0)
        count = add_cause(out, count, "records were lost");
    return complete ? count : add_cause(out, count, "the capture is incomplete");
}

bool gpu_doubts_lack_copies(const struct profile *profile)
{
    return add_omissions(NULL, 0, profile, SKOPA_SUBJECT_GPU_COPIES) > 0;
}

bool gpu_doubts_exist(const struct profile *profile)
{
    return add_causes(NULL, profile) > 0;
}

void gpu_doubts_describe(const struct profile *profile, skopa_buffer *out)
{
    (void)add_causes(out, profile);
}
