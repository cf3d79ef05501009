/* The html exporter: one page with the findings, and the tables and pictures behind them. */
#include "contents.h"
#include "vendor_tables.h"

#include <skopa/exporter.h>

#include <errno.h>

static const char *const assets[] = {
    "report.css", "report.js",  "findings.js",     "functions.js", "threads.js", "estimates.js",
    "kernels.js", "regions.js", "instructions.js", "run.js",       FLAME_ASSETS, NULL};

struct html {
    const skopa_export_host *host;
    struct profile profile;
    struct stack_totals stacks;
    struct vendor_tables vendors;
};

static void *create(const skopa_export_host *host, skopa_error *error)
{
    struct html *html = malloc(sizeof *html);
    if (html)
        *html = (struct html){.host = host,
                              .profile = profile_make(host->catalog),
                              .stacks = stack_totals_make(host->catalog)};
    else
        skopa_fail_memory(error);
    return html;
}

static bool consume(void *self, const skopa_batch *batch, skopa_error *error)
{
    struct html *html = self;
    return profile_consume(&html->profile, batch, error) &&
           stack_totals_consume(&html->stacks, batch, error) &&
           vendor_tables_consume(&html->vendors, &html->profile, batch, error);
}

/* The program's name without its folder, then its arguments: a browser's tab shows few letters. */
static const char *title_of(const skopa_catalog *catalog)
{
    const char *command = catalog->find_fact(catalog, "command");
    if (!command)
        return "Profile";
    const char *slash = *command == '\'' ? NULL : memrchr(command, '/', strcspn(command, " "));
    return slash ? slash + 1 : command;
}

static bool write_page(const struct html *html, FILE *file, skopa_error *error)
{
    const skopa_export_host *host = html->host;
    const struct rereader rereader = {rereader_read_through_host, host};
    struct page page;
    bool good =
        page_begin(&page, file, title_of(host->catalog), assets, error) &&
        contents_write(&page, &html->profile, &html->stacks,
                       host->extension(host, SKOPA_EXT_REREADING) ? &rereader : NULL, error) &&
        vendor_tables_write(&html->vendors, &html->profile, &page, error) &&
        page_finish(&page, error);
    page_free(&page);
    return good;
}

static bool finish(void *self, skopa_error *error)
{
    const struct html *html = self;
    const char *path = html->host->path;
    FILE *file = fopen(path, "wxe");
    if (!file)
        return skopa_fail_errno(error, errno, "cannot create %s", path);
    bool good = write_page(html, file, error);
    if (fclose(file) != 0 && good)
        return skopa_fail_errno(error, errno, "cannot write %s", path);
    return good;
}

static void destroy(void *self)
{
    struct html *html = self;
    vendor_tables_free(&html->vendors);
    stack_totals_free(&html->stacks);
    profile_free(&html->profile);
    free(html);
}

static const skopa_exporter exporter = {.size = sizeof exporter,
                                        .output = "report.html",
                                        .create = create,
                                        .consume = consume,
                                        .finish = finish,
                                        .destroy = destroy};

const skopa_plugin skopa_plugin_entry = {
    .size = sizeof(skopa_plugin),
    .abi_version = SKOPA_ABI_VERSION,
    .name = "html",
    .version = SKOPA_VERSION,
    .description = "One offline web page: findings, a flame graph and sortable tables",
    .exporter = &exporter};
