/* Pointing at a job's imbalance. Each check words its finding in `what`, and returns the remedy, or
 * NULL when it has nothing to say. */
#include "findings.h"

#include "table/abridge.h"
#include "table/number.h"

#include <math.h>

/* Less than this is not worth anyone's while: of the slowest rank's load, and of its wall time. */
#define NOTABLE_IMBALANCE 0.05
#define NOTABLE_WALL_SHARE 0.01
#define NOTABLE_NS 10e6
/* Time in MPI differs for many reasons, so it takes more of it to blame a rank. */
#define NOTABLE_WAIT_SHARE 0.1
/* A function explains the imbalance if it has this part of the excess. */
#define EXPLAINING_SHARE 0.6
#define NOTABLE_MPI_SHARE 0.25
#define LONGEST_NAME 80

struct suspect {
    struct spread spread;
    uint64_t time; /* on the slowest rank; 0 for no suspect */
    double excess;
};

static uint32_t id_of(const struct rank_report *report, const struct rank_row *row)
{
    return (uint32_t)(row - report->rows.items) + 1;
}

/* The wall time that even shares would save. A rank's threads are taken to share its excess as they
 * share its work. */
static double saving(const struct rank_report *report, enum rank_load load)
{
    const struct spread *spread = &report->loads[load];
    if (!spread->slowest)
        return 0;
    uint64_t wall = spread->slowest->wall;
    uint64_t path =
        load == LOAD_WORK
            ? report->profile->ranks.ranks.items[id_of(report, spread->slowest)].busiest_thread
            : spread->most;
    return spread_imbalance(spread) * (double)(path < wall ? path : wall);
}

static double mean_cpu_time(const struct rank_report *report)
{
    const struct spread *loads = report->loads;
    return loads[LOAD_WORK].mean + loads[LOAD_MPI].mean + loads[LOAD_OTHER].mean;
}

static bool has_much_mpi(const struct rank_report *report)
{
    return report->loads[LOAD_MPI].mean >= NOTABLE_MPI_SHARE * mean_cpu_time(report);
}

/* What a saving is held against. On a crowded host wall time is mostly the wait for a CPU, and
 * would hide an imbalance that the ranks spin for. */
static double time_at_stake(const struct rank_report *report, enum rank_load load)
{
    uint64_t wall = report->loads[load].slowest->wall;
    double time = wall == RANK_UNKNOWN ? 0 : (double)wall;
    return load == LOAD_WORK && has_much_mpi(report) ? fmin(time, mean_cpu_time(report)) : time;
}

static bool is_notable(const struct rank_report *report, enum rank_load load)
{
    const struct spread *spread = &report->loads[load];
    if (!spread_is_beyond_noise(spread) || spread_imbalance(spread) < NOTABLE_IMBALANCE)
        return false;
    return saving(report, load) >=
           fmax(NOTABLE_NS, NOTABLE_WALL_SHARE * time_at_stake(report, load));
}

static void add_rank(skopa_buffer *what, const struct rank_row *row)
{
    skopa_buffer_printf(what, "rank %u%s%s", row->number, row->host ? " on " : "",
                        row->host ? row->host : "");
}

static void add_time(skopa_buffer *what, const char *before, double nanoseconds)
{
    skopa_buffer_add_text(what, before);
    number_add_duration(what, nanoseconds);
}

/* The function or kernel whose own time is furthest above its mean. If that is only a small part of
 * the excess, the innermost function whose calls hold most of it. */
static struct suspect find_suspect(const struct rank_report *report, enum rank_load load)
{
    const struct rank_leader *leader = &report->sums.leaders[load];
    double enough = EXPLAINING_SHARE * spread_excess(&report->loads[load]);
    struct suspect own = {0};
    struct suspect caller = {0};
    for (size_t i = 0; i < leader->shares.count; i++) {
        const struct subject_share *share = &leader->shares.items[i];
        struct suspect next = {rank_report_spread(report, share->subject), share->time, 0};
        next.excess = (double)next.time - next.spread.mean;
        if (next.spread.kind == (load == LOAD_GPU ? SUBJECT_KERNEL : SUBJECT_FUNCTION) &&
            next.excess > own.excess && next.excess > next.spread.noise)
            own = next;
        /* Of two with equal time, the inner was met first. */
        if (load == LOAD_WORK && next.spread.kind == SUBJECT_FUNCTION_TOTAL &&
            next.excess >= enough && (!caller.time || next.time < caller.time) &&
            !next.spread.encloses_all)
            caller = next;
    }
    return own.excess >= enough || !caller.time ? own : caller;
}

static void add_suspect(const struct rank_report *report, enum rank_load load, skopa_buffer *what)
{
    struct suspect suspect = find_suspect(report, load);
    if (!suspect.time) {
        skopa_buffer_add_text(what, "; no one function stands out");
        return;
    }
    bool explains = suspect.excess >= EXPLAINING_SHARE * spread_excess(&report->loads[load]);
    skopa_buffer_printf(what, "; %s %s ",
                        explains ? "the excess is" : "the largest part of the excess is",
                        suspect.spread.kind == SUBJECT_FUNCTION_TOTAL ? "under" : "in");
    abridge_name(what, suspect.spread.name ? suspect.spread.name : "[unknown]", LONGEST_NAME);
    add_time(what, " (", (double)suspect.time);
    add_time(what, ", mean ", suspect.spread.mean);
    skopa_buffer_add_char(what, ')');
}

static const struct rank_row *find_least(const struct rank_report *report, enum rank_load load)
{
    const struct rank_row *row = report->rows.items;
    while (!row->is_peer || row->loads[load] != report->loads[load].least)
        row++;
    return row;
}

/* The slowest may be one of many: those of one slow host, or all but a rank that only leads. */
static void add_company(const struct rank_report *report, enum rank_load load, skopa_buffer *what)
{
    const struct spread *spread = &report->loads[load];
    uint32_t slow = 0;
    bool share_host = true;
    bool has_other_host = false;
    for (size_t i = 0; i < report->rows.count; i++) {
        const struct rank_row *row = &report->rows.items[i];
        if (row->loads[load] == RANK_UNKNOWN)
            continue;
        bool is_slow = (double)row->loads[load] > spread->mean + spread_excess(spread) / 2;
        bool is_neighbour = is_same_text(row->host, spread->slowest->host);
        slow += is_slow;
        share_host &= !is_slow || is_neighbour;
        has_other_host |= !is_neighbour;
    }
    if (slow < 2)
        return;
    skopa_buffer_printf(what, "; %u more %s nearly as slow%s", slow - 1,
                        slow == 2 ? "rank is" : "ranks are",
                        share_host && has_other_host ? ", on the same host" : "");
    if (slow > report->read / 2) {
        skopa_buffer_printf(what, ", while rank %u", find_least(report, load)->number);
        add_time(what, " has only ", (double)spread->least);
    }
}

static const char *describe_load(const struct rank_report *report, enum rank_load load,
                                 skopa_buffer *what)
{
    const struct spread *spread = &report->loads[load];
    skopa_buffer_add_text(what, "load imbalance of ");
    number_add_share(what, spread_imbalance(spread));
    skopa_buffer_add_text(what, ": ");
    add_rank(what, spread->slowest);
    add_time(what, load == LOAD_GPU ? " ran kernels for " : " worked ", (double)spread->most);
    add_time(what, ", and the mean is ", spread->mean);
    add_suspect(report, load, what);
    add_company(report, load, what);
    add_time(what, "; even shares would save up to ", saving(report, load));
    return "Share the work out more evenly, unless the host is what is slow. To see one rank: "
           "skopa report RUN --ranks N";
}

/* A rank that is late for want of a CPU, or for I/O, has no more work than those that wait for it.
 */
static const char *check_waiting(const struct rank_report *report, skopa_buffer *what)
{
    const struct spread *mpi = &report->loads[LOAD_MPI];
    double lead = mpi->mean - (double)mpi->least;
    if (lead <= mpi->noise || lead < mpi->mean / 2 || lead < NOTABLE_NS)
        return NULL;
    const struct rank_row *late = find_least(report, LOAD_MPI);
    if (late->wall == RANK_UNKNOWN || lead < NOTABLE_WAIT_SHARE * (double)late->wall)
        return NULL;
    skopa_buffer_add_text(what, "the others seem to wait for ");
    add_rank(what, late);
    add_time(what, ": it spent ", (double)mpi->least);
    add_time(what, " in MPI, and the mean is ", mpi->mean);
    skopa_buffer_add_text(what, ", though the work is even");
    return "It may be in the kernel, blocked or short of a CPU. To see which, record with "
           "-c threading, and then: skopa report RUN --ranks N --view threads";
}

/* A CPU that waits for its GPU spins too, so the kernels come first unless they explain little. */
static const char *check_balance(const struct rank_report *report, skopa_buffer *what)
{
    bool is_work_uneven = is_notable(report, LOAD_WORK);
    if (is_notable(report, LOAD_GPU) &&
        (!is_work_uneven || saving(report, LOAD_GPU) >= saving(report, LOAD_WORK) / 2))
        return describe_load(report, LOAD_GPU, what);
    return is_work_uneven ? describe_load(report, LOAD_WORK, what) : check_waiting(report, what);
}

/* Even totals do not show that the ranks keep in step. */
static const char *check_mpi(const struct rank_report *report, skopa_buffer *what)
{
    double mpi = report->loads[LOAD_MPI].mean;
    if (!has_much_mpi(report) || mpi < NOTABLE_NS || mpi < report->loads[LOAD_MPI].noise)
        return NULL;
    skopa_buffer_add_text(what, "no rank stands out, but they spend ");
    number_add_share(what, mpi / mean_cpu_time(report));
    skopa_buffer_add_text(what, " of their CPU time in MPI");
    return "They communicate much, take turns at being slow, or wait for a rank that is not here.\n"
           "To compare them in one phase, add --from and --to, or --region.";
}

static const char *check_cut_short(const struct rank_report *report, skopa_buffer *what)
{
    if (report->cut_short == 0)
        return NULL;
    skopa_buffer_printf(what, "%u of %u ranks %s cut short, and %s", report->cut_short,
                        report->read, report->cut_short == 1 ? "was" : "were",
                        report->has_only_whole_peers
                            ? "min and mean are of the others"
                            : "min and mean include them: an early end looks like little work");
    return report->has_only_whole_peers ? "" : "To compare them up to one moment, add --to TIME.";
}

bool findings_add_ranks(struct findings *findings, const struct rank_report *report,
                        skopa_error *error)
{
    skopa_buffer what = {0};
    if (report->read < 2)
        return true;
    const char *remedy = check_balance(report, &what);
    if (remedy)
        findings_add(findings, FINDING_RANK_IMBALANCE, NULL, &what, remedy);
    else if ((remedy = check_mpi(report, &what)) != NULL)
        findings_add(findings, FINDING_MUCH_MPI, NULL, &what, remedy);
    remedy = check_cut_short(report, &what);
    if (remedy)
        findings_add(findings, FINDING_RANKS_CUT_SHORT, NULL, &what, remedy);
    return !findings->failed || skopa_fail_memory(error);
}
