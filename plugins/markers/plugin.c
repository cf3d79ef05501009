/* markers: the regions, instants and counters that a program marks, with <skopa/mark.h>, ROCTx or
 * NVTX. This file holds the options, and has the agent module loaded. */
#include "receiver.h"
#include "roctx_signs.h"

#define SKOPA_DISABLE /* only its variable is wanted */
#include <skopa/mark.h>

#include <gnu/libc-version.h>
#include <unistd.h>

#define NVTX_VARIABLE "NVTX_INJECTION64_PATH"

enum use { USE_AUTO, USE_ON, USE_OFF };

static const char *const uses[] = {[USE_AUTO] = "auto", [USE_ON] = "on", [USE_OFF] = "off", NULL};
static const char *const on_full_choices[] = SKOPA_ON_FULL_CHOICES;

static const skopa_option option_table[] = {
    {"buffer_size", SKOPA_OPTION_SIZE, "8MiB", "Each thread's ring; a marker takes 16 to 32 bytes",
     4 << 10, 1 << 30, NULL},
    {"on_full", SKOPA_OPTION_CHOICE, "drop", "What a thread does when its ring is full", 0, 0,
     on_full_choices},
    {"roctx", SKOPA_OPTION_CHOICE, "auto",
     "Record ROCTx, with LD_PRELOAD; auto is where the program or the machine has it", 0, 0, uses},
    {"nvtx", SKOPA_OPTION_CHOICE, "auto", "Record NVTX; auto is unless another tool does", 0, 0,
     uses},
};

struct markers {
    const skopa_host *host;
    struct receiver receiver;
};

static enum use read_use(const skopa_host *host, const char *option)
{
    return (enum use)host->setting(host, option)->integer;
}

static void destroy(void *self)
{
    struct markers *markers = self;
    ranges_free(&markers->receiver.ranges);
    free(markers);
}

static skopa_channel *open_channel(struct markers *markers, skopa_error *error)
{
    const skopa_host *host = markers->host;
    const skopa_channels *channels = host->extension(host, SKOPA_EXT_CHANNELS);
    struct setup setup = {.records_roctx = read_use(host, "roctx") != USE_OFF};
    static const skopa_stream_info about = SKOPA_STREAM_ABOUT(SKOPA_SUBJECT_MARKERS);
    skopa_channel_info info = {
        .size = sizeof info,
        .kind = SKOPA_CHANNEL_RINGS,
        .flags = SKOPA_CHANNEL_FAST_CLOCK | SKOPA_CHANNEL_SELECTS |
                 (host->setting(host, "on_full")->integer ? SKOPA_CHANNEL_BLOCK : 0),
        .name = MARKERS_CHANNEL,
        .buffer_size = (size_t)host->setting(host, "buffer_size")->integer,
        .setup = &setup,
        .setup_size = sizeof setup,
        .stream = &about,
        .context = &markers->receiver,
        .message = receiver_take,
        .closed = receiver_close};
    return channels->open(host, &info, error);
}

static void *create(const skopa_host *host, skopa_error *error)
{
    struct markers *markers = calloc(1, sizeof *markers);
    if (!markers) {
        skopa_fail_memory(error);
        return NULL;
    }
    markers->host = host;
    struct journal *journal = &markers->receiver.journal;
    if (journal_define(journal, host, error) && (journal->channel = open_channel(markers, error)))
        return markers;
    destroy(markers);
    return NULL;
}

/* NVTX serves one tool at a time. */
static bool inject_nvtx(const skopa_host *host, const skopa_launch *launch, const char *module,
                        skopa_error *error)
{
    enum use use = read_use(host, "nvtx");
    const char *other = launch->get_variable(launch, NVTX_VARIABLE);
    if (use == USE_OFF)
        return true;
    if (use == USE_ON || !other || !*other || strcmp(other, module) == 0)
        return launch->set_variable(launch, NVTX_VARIABLE, module, error);
    skopa_error notice;
    skopa_fail(&notice, SKOPA_OK, "NVTX is not recorded: " NVTX_VARIABLE " gives it to %s", other);
    skopa_advise(&notice, "To take it from that tool: --set collectors.markers.nvtx=on");
    host->notice(host, &notice);
    return true;
}

/* Before glibc 2.34, <skopa/mark.h> finds dlsym only if something has loaded libdl, as the module
 * does. */
static bool lacks_dlsym(void)
{
    return strverscmp(gnu_get_libc_version(), "2.34") < 0;
}

static bool prepare(void *self, const skopa_launch *launch, skopa_error *error)
{
    struct markers *markers = self;
    const skopa_host *host = markers->host;
    skopa_channel *channel = markers->receiver.journal.channel;
    if (access(channel->module_path, R_OK) != 0)
        return skopa_fail_errno(error, errno, "cannot open %s", channel->module_path);
    enum use roctx = read_use(host, "roctx");
    if (roctx == USE_ON && !channel->preload(channel, launch, error))
        return false;
    bool guesses = lacks_dlsym() || (roctx == USE_AUTO && roctx_signs_found(launch));
    if (guesses && !channel->preload(channel, launch, error))
        host->notice(host, error);
    return launch->set_variable(launch, SKOPA_MARK_VARIABLE, channel->module_path, error) &&
           inject_nvtx(host, launch, channel->module_path, error);
}

static bool poll(void *self, skopa_error *error)
{
    (void)error;
    journal_report(&((struct markers *)self)->receiver.journal);
    return true;
}

static bool stop(void *self, skopa_error *error)
{
    struct markers *markers = self;
    struct receiver *receiver = &markers->receiver;
    ranges_finish(&receiver->ranges, &receiver->journal);
    if (receiver->journal.lacked_name) {
        skopa_error notice;
        skopa_fail(&notice, SKOPA_ERROR_LIMIT,
                   "the table of names filled up, so later ones read [name not kept]");
        skopa_advise(&notice, "Use fewer distinct names: put a number in a counter, not a name.");
        markers->host->notice(markers->host, &notice);
    }
    return poll(self, error);
}

static const skopa_collector collector = {
    .size = sizeof collector,
    .create = create,
    .prepare = prepare,
    .poll = poll,
    .stop = stop,
    .destroy = destroy,
    .flags = SKOPA_COLLECTOR_AUXILIARY,
};

const skopa_plugin skopa_plugin_entry =
    SKOPA_COLLECTOR_PLUGIN("markers", SKOPA_VERSION,
                           "Records the regions that the program marks, with skopa, ROCTx or NVTX",
                           SKOPA_OPTIONS(option_table), &collector);
