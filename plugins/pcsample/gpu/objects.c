#include "objects.h"

#include "image.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_IMAGE_GIB = 1, MOST_NOTICES = 8 };

void objects_init(struct objects *objects, const skopa_host *host, skopa_channel *channel)
{
    *objects = (struct objects){.host = host,
                                .channel = channel,
                                .lines = host->extension(host, SKOPA_EXT_LINES),
                                .by_id.value_size = sizeof(struct code_object),
                                .disassemblers.value_size = sizeof(struct disassembler *)};
}

void objects_free(struct objects *objects)
{
    for (uint32_t id = 1; id <= skopa_map_count(&objects->by_id); id++) {
        struct code_object *object = skopa_map_value(&objects->by_id, id);
        if (object->lines)
            objects->lines->close(object->lines);
        free(object->name);
    }
    for (uint32_t id = 1; id <= skopa_map_count(&objects->disassemblers); id++)
        disassembler_destroy(*(struct disassembler **)skopa_map_value(&objects->disassemblers, id));
    skopa_map_free(&objects->by_id);
    skopa_map_free(&objects->disassemblers);
}

static void tell(struct objects *objects, const skopa_error *notice)
{
    if (objects->notice_count++ < MOST_NOTICES)
        objects->host->notice_about(objects->host, SKOPA_SUBJECT_GPU_SAMPLES, notice);
}

static char *copy_text(skopa_channel *channel, uint32_t id)
{
    const char *text = channel->text(channel, id, NULL);
    return text ? strdup(text) : NULL;
}

static struct disassembler *find_disassembler(struct objects *objects,
                                              const struct object_description *description)
{
    const char *architecture = description->architecture;
    bool is_new;
    struct disassembler **found =
        skopa_map_put(&objects->disassemblers, architecture, strlen(architecture), &is_new);
    if (found && is_new) {
        skopa_error notice;
        const char *runtime = objects->channel->text(objects->channel, description->runtime, NULL);
        *found = disassembler_create(objects->host, runtime, architecture, &notice);
        if (!*found)
            tell(objects, &notice);
    }
    return found ? *found : NULL;
}

static bool is_described(const char *image, const struct object_description *description)
{
    return image_fingerprint(image, description->image_size) == description->fingerprint;
}

static bool join_pieces(skopa_channel *channel, const struct object_description *description,
                        char *image)
{
    uint32_t pieces[(IMAGE_BUDGET_MIB << 20) / IMAGE_PIECE_SIZE];
    size_t size;
    const char *bytes = channel->text(channel, description->pieces, &size);
    if (!bytes || size > sizeof pieces)
        return false;
    memcpy(pieces, bytes, size);
    size_t done = 0;
    for (size_t i = 0, count = size / sizeof *pieces; i < count; i++, done += size) {
        bytes = channel->text(channel, pieces[i], &size);
        if (!bytes || size > description->image_size - done)
            return false;
        memcpy(image + done, bytes, size);
    }
    return done == description->image_size && is_described(image, description);
}

/* Merely opening a device can act on it, so it looks first. */
static bool read_file(const char *path, const struct object_description *description, char *image)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        description->file_offset >= (uint64_t)status.st_size)
        return false;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0)
        return false;
    size_t done = 0;
    for (ssize_t got; done < description->image_size; done += (size_t)got) {
        got = pread(file, image + done, description->image_size - done,
                    (off_t)(description->file_offset + done));
        if (got <= 0)
            break;
    }
    (void)close(file);
    return done == description->image_size && is_described(image, description);
}

static bool fetch_image(skopa_channel *channel, const struct object_description *description,
                        int32_t pid, char *image, skopa_error *error)
{
    if (join_pieces(channel, description, image))
        return true;
    const char *path = channel->text(channel, description->path, NULL);
    if (!path) {
        skopa_fail(error, SKOPA_ERROR_LIMIT,
                   "it has no file, and skopa keeps only %d MiB of such code for each process",
                   IMAGE_BUDGET_MIB);
        return skopa_advise(error, "Build it with -gline-tables-only, which is smaller than -g, "
                                   "and without --offload-compress; or load it from a file.");
    }
    char inside[PATH_MAX + 32]; /* the program may have a root of its own */
    (void)snprintf(inside, sizeof inside, "/proc/%d/root%s", pid, path);
    if (read_file(path, description, image) || read_file(inside, description, image))
        return true;
    skopa_fail(error, SKOPA_ERROR_NOT_FOUND, "its file was removed or changed while in use");
    return skopa_advise(error, "Keep it as it is until the run ends, or profile a copy.");
}

static skopa_line_table *open_lines(const struct objects *objects,
                                    const struct object_description *description, int32_t pid,
                                    skopa_error *error)
{
    if (description->image_size > (uint64_t)LARGEST_IMAGE_GIB << 30) {
        skopa_fail(error, SKOPA_ERROR_LIMIT, "it is larger than %d GiB", LARGEST_IMAGE_GIB);
        skopa_advise(error, "Build it with -gline-tables-only, which is smaller than -g.");
        return NULL;
    }
    char *image = calloc(description->image_size + 1, 1);
    if (image ? fetch_image(objects->channel, description, pid, image, error)
              : skopa_fail_memory(error))
        return objects->lines->open(image, description->image_size, error);
    free(image);
    return NULL;
}

static void open_object(struct objects *objects, struct code_object *object,
                        const struct object_description *description, int32_t pid)
{
    object->name = copy_text(objects->channel, description->name);
    object->disassembler = find_disassembler(objects, description);
    if (!description->fingerprint || !objects->lines)
        return;
    skopa_error cause;
    object->lines = open_lines(objects, description, pid, &cause);
    if (object->lines)
        return;
    skopa_error notice;
    skopa_fail(&notice, cause.code, "GPU samples in %s have no source lines: %s",
               object->name ? object->name : "a code object", cause.what);
    skopa_advise(&notice, "%s", cause.remedy);
    tell(objects, &notice);
}

const struct code_object *objects_find(struct objects *objects, uint32_t id, int32_t pid)
{
    struct code_object *object = skopa_map_get(&objects->by_id, &id, sizeof id);
    if (object)
        return object;
    struct object_description description;
    size_t size;
    const char *bytes = objects->channel->text(objects->channel, id, &size);
    if (!bytes || size != sizeof description)
        return NULL;
    memcpy(&description, bytes, size);
    description.architecture[sizeof description.architecture - 1] = '\0';
    object = skopa_map_put(&objects->by_id, &id, sizeof id, NULL);
    if (object)
        open_object(objects, object, &description, pid);
    return object;
}
