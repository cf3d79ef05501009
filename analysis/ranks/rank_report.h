/* A job's ranks side by side. The tables `rank_totals` and `rank_spread` are made from it.
 *
 * A rank that lacks a subject has 0 for it. One that is missing, or was not sampled, has no figure.
 * One that was cut short can be the slowest, but is in no least or mean while enough others are
 * whole. */
#ifndef ANALYSIS_RANK_REPORT_H
#define ANALYSIS_RANK_REPORT_H

#include "profile.h"

#define RANK_UNKNOWN UINT64_MAX

/* Text belongs to the catalog or the row, or is constant. Any figure may be RANK_UNKNOWN. */
struct rank_row {
    uint32_t number;
    const char *state; /* complete, failed, killed, incomplete, missing or filtered */
    const char *host;  /* this and the next may be NULL */
    const char *problem;
    char exit_text[24]; /* the problem of one that failed */
    bool is_read;
    bool is_peer; /* it counts in the least and the mean */
    uint64_t wall;
    uint64_t cpu;
    uint64_t loads[RANK_LOADS];
    uint64_t samples;
    uint64_t peak_memory;
};

struct spread {
    enum subject_kind kind;
    uint32_t ranks;   /* how many have any */
    const char *name; /* this and the next may be NULL */
    const char *scope;
    uint64_t least;
    double mean;
    uint64_t most;
    const struct rank_row *slowest; /* NULL if no rank has any */
    bool encloses_all; /* nearly all work is beneath it, as with main, so it explains nothing */
    double noise;      /* how far sampling alone could put the most above the mean; or 0 */
};

struct rank_report {
    const struct profile *profile;
    struct rank_sums sums;
    SKOPA_ARRAY(struct rank_row) rows;  /* the rank with id N is at index N - 1; none in a run */
    SKOPA_ARRAY(struct spread) spreads; /* by kind, and then the most telling first */
    struct spread loads[RANK_LOADS];    /* of the ranks' totals */
    enum rank_load main_load;           /* work or kernels, whichever tells the ranks apart */
    uint32_t read;                      /* how many ranks */
    uint32_t cut_short;
    bool has_only_whole_peers;
    uint32_t peers;
    uint32_t sampled_peers;
    double period; /* of sampling, on average */
};

/* The profile must have had its records unsorted. Free `report` even when this fails. */
bool rank_report_build(struct rank_report *report, const struct profile *profile,
                       skopa_error *error);
void rank_report_free(struct rank_report *report);

/* Of a subject of profile->ranks, by its id. */
struct spread rank_report_spread(const struct rank_report *report, uint32_t subject);

static inline double spread_excess(const struct spread *spread)
{
    return (double)spread->most - spread->mean;
}

/* The part of the slowest rank's time that even shares would save. */
static inline double spread_imbalance(const struct spread *spread)
{
    return spread->most ? spread_excess(spread) / (double)spread->most : 0;
}

static inline bool spread_is_beyond_noise(const struct spread *spread)
{
    return spread_excess(spread) > spread->noise;
}

static inline struct cell rank_cell(uint64_t figure)
{
    return cell_if(figure != RANK_UNKNOWN, cell_unsigned(figure));
}

typedef SKOPA_ARRAY(const struct rank_row *) rank_choice;

/* All the ranks in their order, if they are within the limit. Else those with the most of the main
 * load, and for the last quarter those with the least. False when out of memory. */
bool rank_report_choose(const struct rank_report *report, size_t limit, rank_choice *choice);

/* The ranks that rank_report_choose gives. */
bool ranks_write_totals(const struct rank_report *report, size_t limit, struct table_sink *sink,
                        skopa_error *error);

/* The loads, and the first `limit` subjects of each kind. */
bool ranks_write_spread(const struct rank_report *report, size_t limit, struct table_sink *sink,
                        skopa_error *error);

/* For a picture: the main load and the MPI time of at most so many runs of neighbouring ranks. */
bool ranks_write_strip(const struct rank_report *report, size_t runs, struct table_sink *sink,
                       skopa_error *error);

#endif
