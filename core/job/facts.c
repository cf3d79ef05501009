/* Combining the ranks' facts. A sum with a part missing would be too small, so it is left out. */
#include "job/facts.h"

#include "job/rank_set.h"

#include <skopa/plugin.h>
#include <skopa/util/clock.h>

enum rule {
    RULE_AGREED, /* what all that have it agree on */
    RULE_FIRST,
    RULE_EARLIEST, /* of the rank that began first */
    RULE_OWN,      /* it means nothing for a job, or is worked out apart */
    /* These wait for the end. */
    RULE_SUM_OF_ALL,
    RULE_SUM,
    RULE_MOST,
    RULE_FIRST_TIME,
    RULE_LAST_TIME
};

static const struct {
    const char *key;
    enum rule rule;
} rules[] = {{"command", RULE_FIRST},
             {"filter", RULE_FIRST},
             {"selection", RULE_FIRST},
             {"start_time", RULE_EARLIEST},
             {"start_unix_ns", RULE_EARLIEST},
             {"rank", RULE_OWN},
             {"pid", RULE_OWN},
             {"complete", RULE_OWN},
             {"exit_status", RULE_OWN},
             {"signal", RULE_OWN},
             {"clock_error_ns", RULE_OWN},
             {"user_ns", RULE_SUM_OF_ALL},
             {"kernel_ns", RULE_SUM_OF_ALL},
             {"lost_chunks", RULE_SUM},
             {"filter_others_ns", RULE_SUM},
             {"selection_others_ns", RULE_SUM},
             {"max_rss_bytes", RULE_MOST},
             {"program_start_ns", RULE_FIRST_TIME},
             {"duration_ns", RULE_LAST_TIME}};

bool job_facts_parse(const char *text, uint64_t *number)
{
    if (!text || !*text || text[strspn(text, "0123456789")])
        return false;
    *number = strtoull(text, NULL, 10);
    return true;
}

static const char *fact_of(const struct catalog *catalog, size_t index, const char *key)
{
    return catalog->api.find_rank_fact(&catalog->api, (uint32_t)index + 1, key);
}

static bool is_read(const skopa_rank *rank)
{
    return rank->state != SKOPA_RANK_MISSING && rank->state != SKOPA_RANK_FILTERED;
}

static enum rule rule_for(const char *key)
{
    for (size_t i = 0; i < SKOPA_COUNT_OF(rules); i++) {
        if (strcmp(rules[i].key, key) == 0)
            return rules[i].rule;
    }
    return RULE_AGREED;
}

static bool combine_texts(struct catalog *catalog, const char *key, enum rule rule)
{
    const char *chosen = NULL;
    for (size_t i = 0; i < catalog->ranks.count; i++) {
        const char *value = fact_of(catalog, i, key);
        const skopa_rank *rank = &catalog->ranks.items[i];
        if (!value || (rule == RULE_EARLIEST && rank->start > 0) ||
            (rule == RULE_FIRST && !is_read(rank)))
            continue;
        if (chosen && rule == RULE_AGREED && strcmp(chosen, value) != 0)
            return true;
        chosen = chosen ? chosen : value;
    }
    return !chosen || catalog_set_fact(catalog, key, chosen);
}

static uint64_t add_up(uint64_t one, uint64_t other)
{
    return one + other < one ? UINT64_MAX : one + other;
}

static bool combine_numbers(struct catalog *catalog, const char *key, enum rule rule)
{
    uint64_t result = 0;
    bool has_result = false;
    for (size_t i = 0; i < catalog->ranks.count; i++) {
        const skopa_rank *rank = &catalog->ranks.items[i];
        bool is_time = rule == RULE_FIRST_TIME || rule == RULE_LAST_TIME;
        uint64_t value;
        if (!is_read(rank))
            continue;
        if (!job_facts_parse(fact_of(catalog, i, key), &value)) {
            if (rule == RULE_SUM_OF_ALL)
                return true;
            continue;
        }
        value = add_up(value, is_time ? rank->start : 0);
        if (rule == RULE_SUM || rule == RULE_SUM_OF_ALL)
            result = add_up(result, value);
        else if (!has_result || (rule == RULE_FIRST_TIME ? value < result : value > result))
            result = value;
        has_result = true;
    }
    return !has_result || catalog_set_number_fact(catalog, key, result);
}

static bool combine(struct catalog *catalog, bool is_at_end)
{
    skopa_map seen = {0};
    bool good = true;
    for (uint32_t id = 1; good && id <= skopa_map_count(&catalog->rank_facts); id++) {
        uint32_t text = ((const uint32_t *)skopa_map_key(&catalog->rank_facts, id))[1];
        bool is_new;
        good = skopa_map_intern(&seen, &text, sizeof text, &is_new) != 0;
        if (!is_new)
            continue;
        const char *key = skopa_map_key(&catalog->texts, text);
        enum rule rule = rule_for(key);
        if (rule < RULE_OWN)
            good = combine_texts(catalog, key, rule);
        else if (rule > RULE_OWN && is_at_end)
            good = combine_numbers(catalog, key, rule);
    }
    skopa_map_free(&seen);
    return good;
}

static bool set_ranks(struct catalog *catalog)
{
    rank_set ranks = {0};
    skopa_buffer text = {0};
    for (size_t i = 0; i < catalog->ranks.count; i++)
        text.failed |= !rank_set_add(&ranks, catalog->ranks.items[i].number);
    /* So many ranges fit in a string. */
    rank_set_add_text(&text, &ranks, SKOPA_MAX_STRING / sizeof "16777215-16777215,");
    bool good = !text.failed && catalog_set_fact(catalog, "ranks", skopa_buffer_text(&text));
    skopa_buffer_free(&text);
    SKOPA_ARRAY_FREE(&ranks);
    return good;
}

struct clocks {
    skopa_map hosts;     /* a name to the greatest error that its ranks were told, or missing */
    rank_set unanchored; /* those with no time of day */
};

static bool survey_clocks(const struct catalog *catalog, struct clocks *clocks)
{
    for (size_t i = 0; i < catalog->ranks.count; i++) {
        const skopa_rank *rank = &catalog->ranks.items[i];
        const char *host = fact_of(catalog, i, "host");
        if (rank->state == SKOPA_RANK_MISSING)
            continue;
        if (!host || !fact_of(catalog, i, "start_unix_ns")) {
            if (!rank_set_add(&clocks->unanchored, rank->number))
                return false;
            continue;
        }
        uint64_t *most = skopa_map_put(&clocks->hosts, host, strlen(host), NULL);
        if (!most)
            return false;
        uint64_t error = SKOPA_MISSING_UNSIGNED;
        (void)job_facts_parse(fact_of(catalog, i, "clock_error_ns"), &error);
        *most = error > *most ? error : *most;
    }
    return true;
}

/* Two hosts may be off in opposite directions. Returns the bound, or missing. */
static uint64_t judge_clocks(const struct clocks *clocks, skopa_buffer *verdict)
{
    uint32_t count = skopa_map_count(&clocks->hosts);
    uint32_t unknown = 0;
    uint64_t worst[2] = {0};
    for (uint32_t id = 1; id <= count; id++) {
        uint64_t error = *(const uint64_t *)skopa_map_value(&clocks->hosts, id);
        unknown += error == SKOPA_MISSING_UNSIGNED;
        if (error > worst[1])
            worst[1] = error > worst[0] ? worst[0] : error;
        worst[0] = error > worst[0] ? error : worst[0];
    }
    if (clocks->unanchored.count > 0) {
        skopa_buffer_add_text(verdict, "The start of ");
        rank_set_add_phrase(verdict, &clocks->unanchored);
        skopa_buffer_add_text(verdict, " is not known: do not compare times across ranks.");
        return SKOPA_MISSING_UNSIGNED;
    }
    if (count == 1) {
        skopa_buffer_add_text(verdict, "All ranks ran on one host, and share its clock.");
        return 0;
    }
    if (unknown > 0) {
        skopa_buffer_printf(verdict,
                            "The clocks of %u of the %u hosts are not known to be synchronised: "
                            "times on different hosts may be off by any amount.",
                            unknown, count);
        return SKOPA_MISSING_UNSIGNED;
    }
    uint64_t bound = add_up(worst[0], worst[1]);
    uint64_t tenths = bound / (SKOPA_MILLISECOND / 10) + (bound % (SKOPA_MILLISECOND / 10) > 0);
    skopa_buffer_printf(
        verdict,
        "The clocks of the %u hosts were within %.1f ms of each other at the start, "
        "by their time services' own account.",
        count, (double)tenths / 10);
    return bound;
}

static bool set_clocks(struct catalog *catalog)
{
    struct clocks clocks = {.hosts.value_size = sizeof(uint64_t)};
    skopa_buffer verdict = {.failed = !survey_clocks(catalog, &clocks)};
    uint64_t bound = judge_clocks(&clocks, &verdict);
    uint32_t hosts = skopa_map_count(&clocks.hosts);
    bool good = !verdict.failed &&
                catalog_set_fact(catalog, "clocks", skopa_buffer_text(&verdict)) &&
                (hosts == 0 || catalog_set_number_fact(catalog, "host_count", hosts)) &&
                (bound == SKOPA_MISSING_UNSIGNED ||
                 catalog_set_number_fact(catalog, "clock_error_ns", bound));
    skopa_buffer_free(&verdict);
    skopa_map_free(&clocks.hosts);
    SKOPA_ARRAY_FREE(&clocks.unanchored);
    return good;
}

bool job_facts_begin(struct catalog *catalog)
{
    return combine(catalog, false) && set_ranks(catalog) && set_clocks(catalog);
}

/* The job has succeeded only if every rank is known to have. */
static bool set_ending(struct catalog *catalog)
{
    bool is_known = true;
    for (size_t i = 0; i < catalog->ranks.count; i++) {
        const char *status = fact_of(catalog, i, "exit_status");
        const char *signal = fact_of(catalog, i, "signal");
        if (status && strcmp(status, "0") != 0)
            return catalog_set_fact(catalog, "exit_status", status) &&
                   (!signal || catalog_set_fact(catalog, "signal", signal));
        is_known &= status != NULL;
    }
    return !is_known || catalog_set_fact(catalog, "exit_status", "0");
}

bool job_facts_end(struct catalog *catalog)
{
    uint64_t read = 0;
    bool is_complete = true;
    for (size_t i = 0; i < catalog->ranks.count; i++) {
        const skopa_rank *rank = &catalog->ranks.items[i];
        read += is_read(rank);
        is_complete &= !rank->problem;
    }
    return combine(catalog, true) && set_ending(catalog) &&
           catalog_set_number_fact(catalog, "ranks_read", read) &&
           catalog_set_number_fact(catalog, "complete", is_complete);
}
