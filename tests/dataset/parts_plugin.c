/* An exporter that works by rank, and goes wrong on rank 1 in the way that PARTS_FAULT names. */
#include <skopa/exporter.h>
#include <skopa/util/file.h>

#include <signal.h>
#include <sys/stat.h>

static const skopa_export_host *host;

static void *create(const skopa_export_host *given, skopa_error *error)
{
    (void)error;
    host = given;
    return (void *)&host;
}

static bool consume(void *self, const skopa_batch *batch, skopa_error *error)
{
    (void)self, (void)batch, (void)error;
    return true;
}

static bool has_fault(const char *fault)
{
    const char *wanted = getenv("PARTS_FAULT");
    return host->rank == 1 && wanted && strcmp(wanted, fault) == 0;
}

static bool finish(void *self, skopa_error *error)
{
    (void)self;
    if (has_fault("crash"))
        (void)raise(SIGABRT);
    while (has_fault("hang"))
        (void)pause();
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/common", host->path);
    (void)mkdir(host->path, 0777);
    int file = skopa_file_create(path, error);
    return file >= 0 && skopa_file_write(file, path, has_fault("differ") ? "b" : "a", 1, error) &&
           skopa_file_close(file, path, error);
}

static void destroy(void *self)
{
    (void)self;
}

static const skopa_exporter exporter = {.size = sizeof exporter,
                                        .output = "parts",
                                        .create = create,
                                        .consume = consume,
                                        .finish = finish,
                                        .destroy = destroy,
                                        .by_rank = true};

const skopa_plugin skopa_plugin_entry = {.size = sizeof(skopa_plugin),
                                         .abi_version = SKOPA_ABI_VERSION,
                                         .name = "parts",
                                         .version = "1",
                                         .description = "Fails on one rank",
                                         .exporter = &exporter};
