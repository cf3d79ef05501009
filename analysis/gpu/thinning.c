/* A fraction of a copy is rounded at random, since records come in cycles that a fixed stride could
 * fall in step with. The seed is fixed, so the same capture gives the same output. */
#include "gpu/thinning.h"

#include "table/number.h"

#include <skopa/util/random.h>

#include <inttypes.h>

static bool can_wait(const struct thinning *thinning)
{
    const skopa_export_host *host = thinning->host;
    return !host->live && host->extension(host, SKOPA_EXT_REREADING);
}

static uint64_t limit_of(const struct thinning *thinning)
{
    return thinning->records > THINNING_LIMIT ? thinning->records : THINNING_LIMIT;
}

static bool is_past_limit(const struct thinning *thinning)
{
    return thinning->samples > thinning->records + THINNING_LIMIT;
}

static uint64_t thin(struct thinning *thinning, uint64_t count)
{
    if (!is_past_limit(thinning))
        return count;
    double copies = (double)count / (double)thinning->samples * (double)limit_of(thinning);
    double chance = (double)(skopa_random_at(0, thinning->draws++) >> 11) * 0x1p-53;
    /* The sum of the counts may have saturated. */
    return thinning->written > 2 * limit_of(thinning) ? 0 : (uint64_t)(copies + chance);
}

uint64_t thinning_copies(struct thinning *thinning, uint64_t count)
{
    uint64_t copies;
    if (thinning->is_rereading) {
        copies = thin(thinning, count);
    } else {
        thinning->records++;
        thinning->samples = number_sum(thinning->samples, count);
        if (can_wait(thinning))
            return 0;
        thinning->is_full |= is_past_limit(thinning);
        copies = thinning->is_full ? 0 : count;
    }
    thinning->written += copies;
    return copies;
}

bool thinning_finish(struct thinning *thinning, batch_consumer *consume, void *context,
                     skopa_error *error)
{
    thinning->is_rereading = thinning->samples > 0 && can_wait(thinning);
    return !thinning->is_rereading ||
           rereader_read_through_host(thinning->host, NULL, consume, context, error);
}

bool thinning_explain(const struct thinning *thinning, const char *output, skopa_error *notice)
{
    if (thinning->written >= thinning->samples)
        return false;
    skopa_fail(notice, SKOPA_OK, "%s has %s%" PRIu64 " of the %" PRIu64 " GPU samples%s", output,
               thinning->is_full ? "only the first " : "", thinning->written, thinning->samples,
               thinning->is_full ? "" : ", thinned in proportion");
    if (thinning->is_full)
        skopa_advise(notice, "For the shares of the whole run, export it again when it has ended.");
    skopa_advise(notice, "For exact counts: skopa report RUN --view pc");
    return true;
}
