/* The callgraph exporter: functions and their calls in Graphviz's DOT language. */
#include "digest.h"
#include "graph.h"
#include "table/abridge.h"
#include "table/escape.h"
#include "table/number.h"

#include <skopa/util/file.h>

#include <math.h>

#define OUTPUT "callgraph.dot"

/* In columns. dot refuses a string of 16 KiB. */
enum { NAME_WIDTH = 40, TITLE_WIDTH = 100, TOOLTIP_WIDTH = 1000, MAX_TEXT_SIZE = 3000 };

enum { COLOR_BY_TOTAL, COLOR_BY_SELF };
static const char *const colorings[] = {"total", "self", NULL};

static const skopa_option options[] = {
    {.name = "min_node_percent",
     .type = SKOPA_OPTION_REAL,
     .default_value = "0.5",
     .help = "Hide a function whose total is a smaller part of the CPU time",
     .maximum = 100},
    {.name = "min_edge_percent",
     .type = SKOPA_OPTION_REAL,
     .default_value = "0.5",
     .help = "Hide a call that takes a smaller part of the CPU time",
     .maximum = 100},
    {.name = "max_nodes",
     .type = SKOPA_OPTION_INTEGER,
     .default_value = "60",
     .help = "The most functions to draw",
     .minimum = 1,
     .maximum = 1000000},
    {.name = "color",
     .type = SKOPA_OPTION_CHOICE,
     .default_value = "total",
     .help = "Colour a function by its time with its callees, or by its own",
     .choices = colorings},
};

struct drawing {
    const struct digest *digest;
    struct calls calls;
    struct graph graph;
    skopa_buffer out;
};

/* Inside a quoted string, where dot acts on backslashes and on HTML's entities. */
static void add_text(skopa_buffer *out, const char *text, size_t width)
{
    skopa_buffer escaped = {0};
    skopa_buffer fitted = {0};
    escape_terminal(&escaped, text);
    (void)escape_add_fitted(&fitted, skopa_buffer_text(&escaped), width);
    const char *start = skopa_buffer_text(&fitted);
    for (const char *at = start; *at; at++) {
        bool is_within_character = (*at & 0xc0) == 0x80;
        if (at - start >= MAX_TEXT_SIZE && !is_within_character)
            break;
        if (*at == '"' || *at == '\\')
            skopa_buffer_add_char(out, '\\');
        skopa_buffer_add_char(out, *at);
        if (*at == '&')
            skopa_buffer_add_text(out, "amp;");
    }
    out->failed |= escaped.failed || fitted.failed;
    skopa_buffer_free(&escaped);
    skopa_buffer_free(&fitted);
}

/* The "::" that is nearest to the middle, or NULL. */
static char *find_break(char *name)
{
    const char *middle = name + strlen(name) / 2;
    char *nearest = NULL;
    for (char *at = name + 1; *name && (at = strstr(at, "::")); at += 2) {
        if (!nearest || labs(at - middle) < labs(nearest - middle))
            nearest = at;
    }
    return nearest;
}

static void add_name(skopa_buffer *out, const char *full)
{
    skopa_buffer abridged = {0};
    abridge_name(&abridged, full, NAME_WIDTH);
    char *name = skopa_buffer_take(&abridged);
    if (!name) {
        out->failed = true;
        return;
    }
    char *scope = strlen(name) > NAME_WIDTH * 3 / 4 ? find_break(name) : NULL;
    if (scope)
        *scope = '\0';
    add_text(out, name, NAME_WIDTH);
    if (scope) {
        skopa_buffer_add_text(out, "::\\n");
        add_text(out, scope + 2, NAME_WIDTH);
    }
    free(name);
}

static bool is_named_after_module(const struct function *function)
{
    size_t length = strlen(function->module);
    return strncmp(function->name, function->module, length) == 0 && function->name[length] == '+';
}

static double share_of(const struct drawing *drawing, uint64_t nanoseconds)
{
    uint64_t total = drawing->calls.time.total;
    return total ? fmin(1, (double)nanoseconds / (double)total) : 0;
}

/* From pale yellow to dark red, darker all the way, so that it reads without colour too. The root
 * spreads out the small shares, which most functions have. */
static void add_heat(skopa_buffer *out, const char *attribute, double share)
{
    static const double stops[][3] = {
        {255, 252, 235}, {254, 224, 144}, {250, 160, 80}, {208, 62, 40}, {135, 15, 30}};
    const size_t last = SKOPA_COUNT_OF(stops) - 1;
    double place = sqrt(share) * (double)last;
    size_t stop = place < (double)last ? (size_t)place : last - 1;
    skopa_buffer_printf(out, " %s=\"#", attribute);
    for (size_t i = 0; i < 3; i++) {
        double step = stops[stop + 1][i] - stops[stop][i];
        skopa_buffer_printf(out, "%02x",
                            (unsigned)(stops[stop][i] + (place - (double)stop) * step));
    }
    skopa_buffer_add_char(out, '"');
}

static void add_time(struct drawing *drawing, const char *label, uint64_t nanoseconds)
{
    skopa_buffer_add_text(&drawing->out, label);
    number_add_share(&drawing->out, share_of(drawing, nanoseconds));
    skopa_buffer_add_text(&drawing->out, " (");
    number_add_duration(&drawing->out, (double)nanoseconds);
    skopa_buffer_add_char(&drawing->out, ')');
}

static void add_node(struct drawing *drawing, size_t index)
{
    const struct function *function = drawing->graph.nodes.items[index].function;
    skopa_buffer *out = &drawing->out;
    skopa_buffer_printf(out, "  f%zu [label=\"", index);
    add_name(out, function->name);
    if (function->module && !is_named_after_module(function)) {
        skopa_buffer_add_text(out, "\\n");
        add_text(out, function->module, NAME_WIDTH);
    }
    add_time(drawing, function->caller_count ? "\\ntotal " : "\\n", function->total_ns);
    if (function->caller_count && function->self_ns)
        add_time(drawing, "\\nself ", function->self_ns);
    skopa_buffer_add_text(out, "\" tooltip=\"");
    add_text(out, function->name, TOOLTIP_WIDTH);
    skopa_buffer_printf(out, "\" fontsize=%.0f",
                        10 + 14 * sqrt(share_of(drawing, function->self_ns)));
    bool by_self = digest_setting(drawing->digest, "color")->integer == COLOR_BY_SELF;
    double heat = share_of(drawing, by_self ? function->self_ns : function->total_ns);
    if (function->caller_count)
        add_heat(out, "fillcolor", heat);
    if (function->caller_count && heat > 0.47)
        skopa_buffer_add_text(out, " fontcolor=white");
    skopa_buffer_add_text(out, "];\n");
}

static void add_edge(struct drawing *drawing, const struct graph_edge *edge)
{
    skopa_buffer *out = &drawing->out;
    double share = share_of(drawing, edge->total_ns);
    if (edge->caller == GRAPH_CUT)
        skopa_buffer_add_text(out, "  cut");
    else
        skopa_buffer_printf(out, "  f%u", edge->caller);
    skopa_buffer_printf(out, " -> f%u [label=\"  ", edge->callee);
    number_add_share(out, share);
    add_time(drawing, "\" tooltip=\"", edge->total_ns);
    /* `weight` keeps the hot path short and straight. */
    skopa_buffer_printf(out, "\" penwidth=%.1f weight=%.0f", 0.7 + 5 * sqrt(share), 1 + 99 * share);
    if (edge->is_indirect)
        skopa_buffer_add_text(out, " style=dashed");
    if (share >= 0.1)
        add_heat(out, "color", 0.15 + 0.85 * share);
    skopa_buffer_add_text(out, "];\n");
}

static void add_caveats(struct drawing *drawing)
{
    skopa_buffer caveats = {0};
    digest_add_caveats(drawing->digest, &caveats);
    char *text = skopa_buffer_take(&caveats);
    drawing->out.failed |= !text;
    for (char *rest = text, *line; (line = strsep(&rest, "\n")) && rest;) {
        add_text(&drawing->out, line, TITLE_WIDTH);
        skopa_buffer_add_text(&drawing->out, "\\l");
    }
    free(text);
}

static void add_legend(struct drawing *drawing)
{
    const struct digest *digest = drawing->digest;
    const skopa_catalog *catalog = digest->host->catalog;
    const struct graph *graph = &drawing->graph;
    skopa_buffer *out = &drawing->out;
    const char *command = catalog->find_fact(catalog, "command");
    skopa_buffer_add_text(out, "  label=\"");
    add_text(out, command ? command : "Call graph", TITLE_WIDTH);
    skopa_buffer_add_text(out, "\\lShares of ");
    number_add_duration(out, (double)drawing->calls.time.total);
    skopa_buffer_printf(
        out, " of %sCPU time. Samples: ", drawing->calls.time.is_known ? "" : "sampled ");
    number_add_count(out, digest->profile.samples.count);
    skopa_buffer_printf(out,
                        ". Recursion counts once.\\lDarker: more %s time. Larger: more self time. "
                        "Dashed: through hidden functions.\\l",
                        digest_setting(digest, "color")->text);
    skopa_buffer_printf(out,
                        "Showing %zu of %zu functions (max_nodes %lld, min_node_percent %g, "
                        "min_edge_percent %g).\\l",
                        graph->nodes.count, graph->nodes.count + graph->hidden_nodes,
                        (long long)digest_setting(digest, "max_nodes")->integer,
                        digest_setting(digest, "min_node_percent")->real,
                        digest_setting(digest, "min_edge_percent")->real);
    add_caveats(drawing);
    skopa_buffer_add_text(out, " \\l\";\n");
}

static void draw(struct drawing *drawing)
{
    const struct graph *graph = &drawing->graph;
    skopa_buffer *out = &drawing->out;
    skopa_buffer_add_text(
        out, "digraph callgraph {\n"
             "  graph [fontname=Helvetica fontsize=14 labelloc=t labeljust=l nodesep=0.2"
             " ranksep=0.2 pad=0.2];\n"
             "  node [fontname=Helvetica fontsize=10 shape=box style=\"rounded,filled\""
             " color=gray55 fillcolor=gray92];\n"
             "  edge [fontname=Helvetica fontsize=10 color=gray55 arrowsize=0.7];\n");
    add_legend(drawing);
    for (size_t i = 0; i < graph->nodes.count; i++)
        add_node(drawing, i);
    if (graph->has_cut)
        skopa_buffer_add_text(out, "  cut [label=\"[cut]\\ncallers unknown\""
                                   " tooltip=\"The outer part of these stacks is missing\"];\n");
    for (size_t i = 0; i < graph->edges.count; i++)
        add_edge(drawing, &graph->edges.items[i]);
    skopa_buffer_add_text(out, "}\n");
}

static bool write_graph(const struct digest *digest, int file, skopa_error *error)
{
    struct drawing drawing = {.digest = digest};
    bool good = calls_build(&drawing.calls, &digest->profile, error);
    double percent = (double)drawing.calls.time.total / 100;
    struct pruning pruning = {digest_setting(digest, "min_node_percent")->real * percent,
                              digest_setting(digest, "min_edge_percent")->real * percent,
                              (size_t)digest_setting(digest, "max_nodes")->integer};
    good = good && (graph_build(&drawing.graph, &digest->profile, &drawing.calls, pruning) ||
                    skopa_fail_memory(error));
    if (good)
        draw(&drawing);
    good = good && skopa_file_drain(file, digest->host->path, &drawing.out, error);
    digest_warn_if_empty(digest, ACTIVITY_CPU);
    skopa_buffer_free(&drawing.out);
    graph_free(&drawing.graph);
    calls_free(&drawing.calls);
    return good;
}

static void *create(const skopa_export_host *host, skopa_error *error)
{
    struct digest *digest = digest_create(host, write_graph, error);
    if (digest)
        digest->totals.joins_threads = true;
    return digest;
}

static const skopa_exporter exporter =
    DIGEST_EXPORTER(OUTPUT, create, digest_consume, digest_destroy);

const skopa_plugin skopa_plugin_entry =
    SKOPA_EXPORTER_PLUGIN("callgraph", SKOPA_VERSION, "A call graph for Graphviz's dot",
                          SKOPA_OPTIONS(options), &exporter);
