/* What the server says to a request. */
#include "serve.h"

#include <skopa/plugin.h>

#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

struct request {
    const char *method;
    char *target;
    const char *host;   /* or NULL */
    const char *origin; /* or NULL */
};

bool serve_make_secret(struct site *site, skopa_error *error)
{
    unsigned char bytes[SERVE_SECRET_SIZE / 2];
    if (getentropy(bytes, sizeof bytes) != 0)
        return skopa_fail_errno(error, errno, "cannot get random bytes");
    for (size_t i = 0; i < sizeof bytes; i++)
        (void)snprintf(site->secret + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

static char *take_line(char **text)
{
    char *line = strsep(text, "\n");
    if (line)
        line[strcspn(line, "\r")] = '\0';
    return line && *line ? line : NULL;
}

static bool parse(char *text, struct request *request)
{
    char *line = take_line(&text);
    request->method = strsep(&line, " ");
    request->target = strsep(&line, " ");
    if (!line || strncmp(line, "HTTP/1.", 7) != 0)
        return false;
    while ((line = take_line(&text))) {
        const char *name = strsep(&line, ":");
        const char **value = strcasecmp(name, "Host") == 0     ? &request->host
                             : strcasecmp(name, "Origin") == 0 ? &request->origin
                                                               : NULL;
        if (!line || (value && *value))
            return false;
        if (value)
            *value = line + strspn(line, " \t");
    }
    return true;
}

/* A page can have its own name resolve to the loopback, but cannot hide that name. The port is
 * whichever a tunnel begins at. */
static bool is_loopback(const char *host)
{
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; host && i < SKOPA_COUNT_OF(names); i++) {
        size_t length = strlen(names[i]);
        if (strncasecmp(host, names[i], length) != 0)
            continue;
        const char *port = host + length;
        return !*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]);
    }
    return false;
}

static bool is_the_ui(const struct site *site, const struct request *request)
{
    if (!site->ui)
        return strcmp(request->origin, SERVE_HOSTED_UI) == 0;
    return strncmp(request->origin, "http://", 7) == 0 &&
           strcmp(request->origin + 7, request->host) == 0;
}

/* What follows "/SECRET/", or NULL. The time taken does not tell how much of a guess was right. */
static char *after_secret(const struct site *site, char *target)
{
    if (strlen(target) < SERVE_SECRET_SIZE + 2 || target[0] != '/' ||
        target[SERVE_SECRET_SIZE + 1] != '/')
        return NULL;
    int difference = 0;
    for (size_t i = 0; i < SERVE_SECRET_SIZE; i++)
        difference |= target[1 + i] ^ site->secret[i];
    return difference ? NULL : target + SERVE_SECRET_SIZE + 2;
}

/* Drops the query, and undoes %XX. */
static bool decode(char *path)
{
    char *to = path;
    for (const char *at = path; *at && *at != '?'; at++, to++) {
        *to = *at;
        if (*at != '%')
            continue;
        if (!isxdigit((unsigned char)at[1]) || !isxdigit((unsigned char)at[2]))
            return false;
        *to = (char)strtol((const char[]){at[1], at[2], '\0'}, NULL, 16);
        if (!*to)
            return false;
        at += 2;
    }
    *to = '\0';
    return true;
}

/* Judges the file that the name really leads to, so that neither ".." nor a link gets out of the
 * folder. Hidden files are no part of the UI. */
static bool find_in_folder(const char *folder, const char *name, char real[PATH_MAX])
{
    char path[PATH_MAX];
    size_t length = strlen(folder);
    return snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path &&
           realpath(path, real) && strncmp(real, folder, length) == 0 && real[length] == '/' &&
           !strstr(real + length, "/.");
}

static const char *type_of(const char *name)
{
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".mjs", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".json", "application/json"},
        {".wasm", "application/wasm"},
        {".png", "image/png"},
        {".svg", "image/svg+xml"},
        {".woff2", "font/woff2"},
    };
    const char *ending = strrchr(name, '.');
    for (size_t i = 0; ending && i < SKOPA_COUNT_OF(types); i++) {
        if (strcmp(ending, types[i][0]) == 0)
            return types[i][1];
    }
    return "application/octet-stream";
}

static struct reply begin_reply(const char *status, const char *type, off_t size)
{
    struct reply reply = {.file = -1};
    skopa_buffer_printf(&reply.head,
                        "HTTP/1.1 %s\r\n"
                        "Content-Type: %s\r\n"
                        "Content-Length: %lld\r\n"
                        "Connection: close\r\n"
                        "Cache-Control: no-store\r\n"
                        "Cross-Origin-Resource-Policy: same-origin\r\n"
                        "Referrer-Policy: no-referrer\r\n"
                        "X-Content-Type-Options: nosniff\r\n",
                        status, type, (long long)size);
    return reply;
}

struct reply serve_refuse(const char *status, const char *reason)
{
    struct reply reply = begin_reply(status, "text/plain", (off_t)strlen(reason) + 1);
    skopa_buffer_printf(&reply.head, "\r\n%s\n", reason);
    return reply;
}

/* Only a success lets the hosted UI read it. The UI would take the text of a refusal for a trace,
 * but reports a fetch that fails. */
static void end_success(struct reply *reply, const struct site *site)
{
    if (!site->ui)
        skopa_buffer_add_text(&reply->head, "Access-Control-Allow-Origin: " SERVE_HOSTED_UI "\r\n"
                                            "Access-Control-Allow-Private-Network: true\r\n");
    skopa_buffer_add_text(&reply->head, "\r\n");
}

static struct reply not_found(void)
{
    return serve_refuse("404 Not Found", "Open the link that skopa view printed, which is new "
                                         "each time that it starts.");
}

static struct reply send_file(const struct site *site, const char *name, bool has_body)
{
    char real[PATH_MAX];
    const char *path = site->trace;
    if (strcmp(name, SERVE_TRACE_NAME) != 0)
        path = site->ui && find_in_folder(site->ui, name, real) ? real : NULL;
    /* O_NONBLOCK, or a FIFO would stop the server. */
    int file = path ? open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC) : -1;
    if (file < 0)
        return not_found();
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
        (void)close(file);
        return not_found();
    }
    struct reply reply = begin_reply("200 OK", type_of(name), status.st_size);
    end_success(&reply, site);
    reply.file = file;
    reply.size = has_body ? status.st_size : 0;
    return reply;
}

struct reply serve_answer(const struct site *site, char *text)
{
    struct request request = {0};
    if (!parse(text, &request))
        return serve_refuse("400 Bad Request", "This is not an HTTP request.");
    if (!is_loopback(request.host))
        return serve_refuse("403 Forbidden", "skopa view answers only as 127.0.0.1 or localhost.");
    if (request.origin && !is_the_ui(site, &request))
        return serve_refuse("403 Forbidden", "skopa view answers only to the Perfetto UI.");
    char *name = after_secret(site, request.target);
    if (!name || !decode(name))
        return not_found();
    if (strcmp(request.method, "OPTIONS") == 0) {
        struct reply reply = begin_reply("200 OK", "text/plain", 0);
        end_success(&reply, site);
        return reply;
    }
    bool is_get = strcmp(request.method, "GET") == 0;
    if (!is_get && strcmp(request.method, "HEAD") != 0)
        return serve_refuse("501 Not Implemented", "skopa view only gives out files.");
    return send_file(site, *name ? name : "index.html", is_get);
}
