/* The html exporter: one page with the findings, and the tables and pictures behind them. */
#include "contents.h"
#include "digest.h"
#include "vendor_tables.h"

#include <errno.h>
#include <unistd.h>

#define OUTPUT "report.html"
#define LONGEST_TITLE 200

static const char *const assets[] = {
    "report.css",   "report.js",  "findings.js", "functions.js",    "threads.js",
    "estimates.js", "kernels.js", "regions.js",  "instructions.js", "run.js",
    "ranks.js",     FLAME_ASSETS, NULL};

struct html {
    struct digest digest;
    struct vendor_tables vendors;
};

/* A browser's tab shows few letters: first what part of the run this is, then the command without
 * its folder. */
static void add_title(skopa_buffer *title, const struct profile *profile)
{
    const char *filter = facts_filter(profile->catalog);
    const char *command = profile->catalog->find_fact(profile->catalog, "command");
    if (filter || profile->window.is_set)
        skopa_buffer_printf(title, "[%s] ", filter ? filter : "part");
    if (!command)
        command = "Profile";
    const char *slash = *command == '\'' ? NULL : memrchr(command, '/', strcspn(command, " "));
    skopa_buffer_printf(title, "%.*s", LONGEST_TITLE, slash ? slash + 1 : command);
}

static bool write_page(const struct html *html, FILE *file, skopa_error *error)
{
    const struct digest *digest = &html->digest;
    const skopa_export_host *host = digest->host;
    const struct rereader rereader = {rereader_read_through_host, host};
    bool can_reread = digest->is_final && host->extension(host, SKOPA_EXT_REREADING);
    skopa_buffer title = {0};
    add_title(&title, &digest->profile);
    struct page page;
    bool good = page_begin(&page, file, skopa_buffer_text(&title), assets, error) &&
                (!title.failed || skopa_fail_memory(error)) &&
                contents_write(host, &page, &digest->profile, &digest->totals,
                               can_reread ? &rereader : NULL, error) &&
                vendor_tables_write(&html->vendors, &digest->profile, &page, error) &&
                page_finish(&page, error);
    digest_tell_if_joined(digest);
    page_free(&page);
    skopa_buffer_free(&title);
    return good;
}

static bool write_file(const struct digest *digest, int descriptor, skopa_error *error)
{
    int copy = dup(descriptor);
    FILE *file = copy < 0 ? NULL : fdopen(copy, "w");
    if (!file) {
        skopa_fail_errno(error, errno, "cannot write %s", digest->host->path);
        if (copy >= 0)
            (void)close(copy);
        return false;
    }
    bool good = write_page((const struct html *)digest, file, error);
    if (fclose(file) != 0 && good)
        return skopa_fail_errno(error, errno, "cannot write %s", digest->host->path);
    return good;
}

static void *create(const skopa_export_host *host, skopa_error *error)
{
    struct html *html = malloc(sizeof *html);
    if (html)
        *html = (struct html){.digest = digest_make(host, write_file)};
    else
        skopa_fail_memory(error);
    return html;
}

static bool consume(void *self, const skopa_batch *batch, skopa_error *error)
{
    struct html *html = self;
    if (!digest_consume(self, batch, error))
        return false;
    rereader_expect(html->digest.host, &html->digest.profile);
    return vendor_tables_consume(&html->vendors, &html->digest.profile, batch, error);
}

static void destroy(void *self)
{
    struct html *html = self;
    vendor_tables_free(&html->vendors);
    digest_destroy(self);
}

static const skopa_exporter exporter = DIGEST_EXPORTER(OUTPUT, create, consume, destroy);

const skopa_plugin skopa_plugin_entry = SKOPA_EXPORTER_PLUGIN(
    "html", SKOPA_VERSION, "One offline web page: findings, a flame graph and sortable tables",
    SKOPA_NO_OPTIONS, &exporter);
