// The section of a job's ranks: their loads side by side, and the slowest rank for each subject.
"use strict";
{
    const {make, format, grid, rows} = skopa;
    const {note, sentence, partIfAny, subset, functionLink, columns, box, percent, legend, rest} =
        skopa.report;

    const LOAD = 3;
    const MPI = 0;
    const PEAK = 2;
    const TROUBLE = 5;

    /** Up to so many ranks, each column has its number beneath it. */
    const LABELLED = 32;

    const isOne = (run) => run.first_rank === run.last_rank;

    const describe = (run) => {
        const who = isOne(run) ? `rank ${run.first_rank}` :
            `ranks ${run.first_rank} to ${run.last_rank}, on average`;
        return [run.mean_ns === null ? `${who}: no figure` :
            `${who}: ${format(run.mean_ns, "ns")} ${run.load}`,
        run.mpi_ns > 0 && `${format(run.mpi_ns, "ns")} MPI`,
        !isOne(run) && run.max_ns > 0 &&
            `most on rank ${run.slowest_rank}: ${format(run.max_ns, "ns")}`,
        run.problems > 0 && `${run.problems} failed, killed, incomplete or missing`,
        ].filter(Boolean).join(", ");
    };

    /** A column of several ranks shows their most, so that one slow rank is not averaged away. */
    const strip = ({rows: runs}) => {
        const hasMpi = runs.every(isOne) && runs[0].load === "work";
        const above = (run) => hasMpi ? run.mpi_ns : run.max_ns - run.mean_ns;
        const top = Math.max(...runs.map((run) => run.mean_ns + above(run)));
        const column = (run) => make("div",
            {title: describe(run), class: run.problems > 0 && "troubled"},
            box(LOAD, {height: percent(run.mean_ns / top)}),
            box(hasMpi ? MPI : PEAK, {height: percent(above(run) / top)}));
        const isLabelled = runs.length <= LABELLED;
        const labels = isLabelled ? runs.map((run) => run.first_rank) :
            [runs[0].first_rank, runs[runs.length - 1].last_rank];
        return top > 0 && make("div", {class: "panel"},
            legend([
                {series: LOAD, label: runs[0].load + (runs.every(isOne) ? "" : ", on average")},
                runs.some((run) => above(run) > 0) && (hasMpi ? {series: MPI, label: "in MPI"} :
                    {series: PEAK, label: "the column's slowest rank"}),
                runs.some((run) => run.problems > 0) &&
                    {series: TROUBLE, label: "failed, killed, incomplete or missing"},
            ].filter(Boolean)),
            make("div", {class: `chart ranks${isLabelled ? " few" : ""}`},
                make("div", {class: "axis"}, make("span", {}, format(top, "ns")),
                    make("span", {}, 0)),
                make("div", {class: "columns", role: "img", "aria-label": "Each rank's load"},
                    runs.map(column)),
                make("div", {class: "axis time"},
                    labels.map((rank) => make("span", {}, isLabelled ? rank : `rank ${rank}`)))));
    };

    /** The rank with the most MPI time is not the slowest. */
    const figures = (kind) => [
        {name: "imbalance", help: "The part of the slowest rank's time above the mean",
            draw: (row) => row.beyond_noise === 0 && row.imbalance > 0 ?
                make("span", {class: "muted"}, "noise", skopa.bar(0)) :
                [format(row.imbalance, "share"), skopa.bar(row.imbalance)]},
        {name: "min_ns", title: "Min"}, {name: "mean_ns", title: "Mean"},
        {name: "max_ns", title: "Max"},
        {name: "slowest_rank",
            title: kind === "load" || kind === "mpi_call" ? "On rank" : "Slowest rank"},
    ];

    /** [kind, heading, what a row is, what its time is] */
    const KINDS = [
        ["function", "Functions", "Function", "CPU time in their own code, outside MPI."],
        ["function_total", "Functions, with those that they call", "Function",
            "CPU time, without what is spent in MPI beneath them."],
        ["mpi_call", "MPI calls", "Call", "CPU time. A rank with much of it waits for others."],
        ["kernel", "Kernels", "Kernel", "GPU time."],
        ["region", "Regions", "Region", "Wall time, with any waiting."],
    ];

    const spread = ([kind, heading, noun, meaning]) => {
        const table = subset("rank_spread", (row) => row.kind === kind);
        return table.rows.length > 0 && [skopa.part(kind, heading), note(meaning),
            make("div", {"data-kind": kind}, grid(table, {
                columns: [...figures(kind), columns.name("name", noun), "module",
                    {name: "category", isWanted: (row) => row.category && row.category !== "skopa"},
                    {name: "ranks", title: "On ranks", help: "The others count with 0"}],
                limit: 10, search: table.rows.length > 10,
                link: (row) => row.module && functionLink(row.name, row.module),
            }))];
    };

    const totals = (table) => grid(table, {
        columns: ["rank",
            {name: "work_ns", title: "Work", help: "CPU time outside MPI",
                bar: Math.max(...table.rows.map((row) => row.work_ns))},
            {name: "mpi_ns", title: "MPI"},
            {name: "other_ns", help: "The rest of the CPU time: mostly the operating system's"},
            {name: "gpu_ns", title: "Kernels"}, "cpu_ns", "wall_ns",
            {name: "max_rss_bytes", title: "Peak memory"}, "host",
            {name: "state", isProse: true, draw: (row) => make("span",
                {class: row.problem && "bad"}, row.state, row.problem && `: ${row.problem}`)}],
        limit: 16, search: table.rows.length > 16,
        rest: `It has those with the most and the least load. ${rest("ranks")}`,
    });

    const draw = (element) => {
        const loads = subset("rank_spread", (row) => row.kind === "load");
        const findings = rows("findings")
            .filter(({kind}) => ["rank_imbalance", "much_mpi", "ranks_cut_short"].includes(kind));
        element.append(make("div", {},
            findings.map((row) => make("p", {"data-kind": row.kind}, sentence(row.what))),
            note("A rank that waits for another spins, and uses as much CPU. So ranks are " +
                "compared by their work: the CPU time outside MPI."),
            strip(skopa.table("rank_strip")),
            loads.rows.length > 0 && [skopa.part("load", "In all"), make("div",
                {"data-kind": "load"},
                grid(loads, {columns: [...figures("load"), columns.name("name", "Time in")]}))],
            partIfAny("rank_totals", "Each rank", totals),
            KINDS.map(spread),
            skopa.table("rank_spread").leftOut > 0 &&
                note(`This page has the most uneven of each kind. ${rest("ranks")}`)));
    };

    skopa.section({
        id: "ranks", title: "Ranks", order: 15, draw, present: () => skopa.has("rank_totals"),
    });
}
