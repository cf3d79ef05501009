/* Each variable is a list of indexes or UUIDs, and ends at the first item that names no GPU. Set
 * but empty, it hides them all, though not yet from the HIP of ROCm 5.2. Beyond that, the HSA
 * runtime is lenient where HIP is strict. */
#include "visibility.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#define UUID_PREFIX "GPU-"
#define NONE SIZE_MAX

const char *const visibility_names[VISIBLE_COUNT] = {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                                                     "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"};

/* Long enough for any item that names a GPU. */
struct item {
    char text[32];
};

static struct item uuid_of(const struct gpu *gpu)
{
    struct item uuid = {""};
    if (gpu->unique_id)
        (void)snprintf(uuid.text, sizeof uuid.text, UUID_PREFIX "%016" PRIx64, gpu->unique_id);
    return uuid;
}

static struct item item_of(const char *text, size_t length)
{
    struct item item;
    (void)snprintf(item.text, sizeof item.text, "%.*s", (int)length, text);
    return item;
}

/* Any beginning of a UUID will do, in any case, if it fits one GPU only. */
static size_t find_by_uuid(const char *start, const struct topology *usable)
{
    size_t found = NONE;
    for (size_t i = 0; strlen(start) > strlen(UUID_PREFIX) && i < usable->count; i++) {
        struct item uuid = uuid_of(&usable->gpus[i]);
        if (strncasecmp(uuid.text, start, strlen(start)) != 0)
            continue;
        if (found != NONE)
            return NONE;
        found = i;
    }
    return found;
}

static size_t find_for_rocr(const char *text, size_t length, const struct topology *usable)
{
    for (; length > 0 && isspace((unsigned char)*text); length--)
        text++;
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    struct item item = item_of(text, length);
    if (toupper((unsigned char)item.text[0]) == 'G')
        return find_by_uuid(item.text, usable);
    char *end;
    long index = strtol(item.text, &end, 0);
    return length > 0 && !*end && index >= 0 && (size_t)index < usable->count ? (size_t)index
                                                                              : NONE;
}

void visibility_filter(const char *value, struct topology *usable)
{
    struct gpu *kept = value ? calloc(usable->count + 1, sizeof *kept) : NULL;
    if (!kept)
        return;
    size_t count = 0;
    for (size_t length; *value; value += length + (value[length] == ',')) {
        length = strcspn(value, ",");
        size_t index = find_for_rocr(value, length, usable);
        bool is_new = index != NONE;
        for (size_t i = 0; is_new && i < count; i++)
            is_new = kept[i].number != usable->gpus[index].number;
        if (!is_new)
            break;
        kept[count++] = usable->gpus[index];
    }
    free(usable->gpus);
    *usable = (struct topology){kept, count};
}

/* For HIP and OpenCL, which take off a pair of quotes but no space, sign or leading zero. */
static bool leaves_any(const char *value, const struct topology *visible)
{
    const char *quote = value + strspn(value, " ");
    bool is_quoted = *quote == '"' && strchr(quote + 1, '"');
    if (is_quoted && quote[1] == '"')
        return true; /* as if it were not set */
    const char *list = is_quoted ? quote + 1 : value;
    struct item first = item_of(list, strcspn(list, is_quoted ? ",\"" : ","));
    for (size_t i = 0; i < visible->count; i++) {
        struct item index;
        struct item uuid = uuid_of(&visible->gpus[i]);
        (void)snprintf(index.text, sizeof index.text, "%zu", i);
        if (strcmp(first.text, index.text) == 0 ||
            (strstr(first.text, UUID_PREFIX) && strstr(uuid.text, first.text)))
            return true;
    }
    return false;
}

static void explain(const struct visibility *visibility, int variable, size_t count,
                    skopa_error *why)
{
    static const char *const victims[] = {"", " from HIP", " from HIP", " from OpenCL"};
    const char *name = visibility_names[variable];
    const char *value = visibility->values[variable];
    if (*value)
        skopa_fail(why, SKOPA_ERROR_INVALID, "%s=%.200s hides every GPU%s", name, value,
                   victims[variable]);
    else
        skopa_fail(why, SKOPA_ERROR_INVALID, "%s is set but empty, which hides every GPU%s%s", name,
                   victims[variable], variable == VISIBLE_ROCR ? "" : " in recent ROCm");
    const char *outer = variable == VISIBLE_ROCR ? NULL : visibility->values[VISIBLE_ROCR];
    if (outer)
        skopa_advise(why, "It counts only the GPUs that ROCR_VISIBLE_DEVICES=%.200s leaves.",
                     outer);
    if (count == 1)
        skopa_advise(why, "Set it to 0, the only GPU here, or run: unset %s", name);
    else
        skopa_advise(why, "List GPUs from 0 to %zu, or run: unset %s", count - 1, name);
}

uint32_t visibility_judge(const struct visibility *visibility, struct topology *usable,
                          skopa_error *why)
{
    size_t count = usable->count;
    visibility_filter(visibility->values[VISIBLE_ROCR], usable);
    if (usable->count == 0) {
        explain(visibility, VISIBLE_ROCR, count, why);
        return SKOPA_UNAVAILABLE;
    }
    const int deciding[] = {visibility->values[VISIBLE_HIP] ? VISIBLE_HIP : VISIBLE_CUDA,
                            VISIBLE_OPENCL};
    for (size_t i = 0; i < SKOPA_COUNT_OF(deciding); i++) {
        const char *value = visibility->values[deciding[i]];
        if (value && !leaves_any(value, usable)) {
            explain(visibility, deciding[i], usable->count, why);
            return SKOPA_DEGRADED;
        }
    }
    return SKOPA_AVAILABLE;
}
