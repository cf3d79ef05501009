// The section of threads: their states over time and one by one, their balance, and their waits.
"use strict";
{
    const {make, format, grid} = skopa;
    const {note, place, partIfAny, columns, box, percent, legend, rest} = skopa.report;

    /** From the bottom of a stack of bars. Running includes spinning, which is drawn over it. */
    const STATES = [
        {state: "running", series: 3, label: "running"},
        {state: "runnable", series: 2, label: "runnable, with no CPU"},
        {state: "waiting", series: 0, label: "waiting"},
        {state: "unknown", series: 4, label: "unknown"},
    ];
    const SPINNING = {state: "spinning", series: 5, label: "spinning (estimated)"};

    /** The boxes for a row whose members end in `suffix`, each sized along `side`. */
    const boxes = (row, suffix, whole, side) => STATES.map(({state, series}) => {
        const element = box(series, {[side]: percent(row[state + suffix] / whole)});
        if (state === "running" && row[`spinning${suffix}`] > 0) {
            element.append(box(SPINNING.series,
                {[side]: percent(row[`spinning${suffix}`] / row[state + suffix])}));
        }
        return element;
    });

    const statesOf = (rows, suffix) =>
        [...STATES, SPINNING].filter(({state}) => rows.some((row) => row[state + suffix] > 0));

    const chart = ({rows}) => {
        const alive = (row) => STATES.reduce((sum, {state}) => sum + row[state], 0);
        const top = Math.max(1, Math.ceil(Math.max(...rows.map(alive)) - 0.01));
        const [from, last] = [rows[0].start_ns, rows[rows.length - 1]];
        const length = last.start_ns + last.duration_ns - from;
        const shown = statesOf(rows, "");
        const column = (row) => {
            const words = shown.map(({state}) => `${row[state].toFixed(2)} ${state}`).join(", ");
            const element = make("div", {title: `${format(row.start_ns, "ns")}: ${words}`},
                boxes(row, "", top, "height"));
            element.style.flexGrow = row.duration_ns;
            return element;
        };
        return make("div", {class: "panel"}, legend(shown), make("div", {class: "chart"},
            make("div", {class: "axis"}, make("span", {}, top), make("span", {}, 0)),
            make("div", {
                class: "columns", role: "img",
                "aria-label": "How many threads were in each state, over time",
            }, rows.map(column)),
            make("div", {class: "axis time"}, [0, 0.25, 0.5, 0.75, 1].map((part) =>
                make("span", {}, format(from + part * length, "ns"))))));
    };

    const threads = (table) => {
        const longest = Math.max(...table.rows.map((row) => row.end_ns - row.start_ns));
        const isSome = (name) => ({name, isWanted: (row) => row[name] > 0});
        const flame = (row) => skopa.hasSection("flame") &&
            skopa.link("flame", {thread: "rank" in row ? `${row.rank}-${row.tid}` : row.tid});
        return grid(table, {
            columns: [
                {name: "name", title: "Thread", draw: (row) => make(flame(row) ? "a" : "span",
                    {href: flame(row)}, row.name || "[no name]"), isWanted: () => true},
                "rank", "tid", {name: "pid", isWanted: (row) => row.pid !== table.rows[0].pid},
                {name: "start_ns", title: "Life", wide: true, draw: (row) =>
                    make("div", {class: "stack"}, boxes(row, "_ns", longest, "width"))},
                "running_ns", isSome("spinning_ns"), "runnable_ns", "waiting_ns",
                isSome("unknown_ns"), "migrations",
            ],
            sort: "running_ns", limit: 16, rest: rest("threads"),
        });
    };

    const balance = (table) => [
        note("A team is threads that do the same job at the same time. Its imbalance is the " +
            "time that even shares would save."),
        grid(table, {
            columns: [columns.share("imbalance", "Imbalance"), columns.name("team"), "threads",
                {name: "min_work_ns", title: "Least work"}, {name: "mean_work_ns", title: "Mean"},
                {name: "max_work_ns", title: "Most"}, "rank", "busiest_tid", "status"],
        }),
    ];

    const waits = (table) => {
        const places = skopa.rows("wait_places");
        const rows = table.rows.map((row, i) => ({...row, place: places[i].place}));
        const reason = (row) => [row.reason, (row.runtime || row.call) &&
            `(${row.runtime || row.call})`].filter(Boolean).join(" ");
        return [
            skopa.hasSection("flame") && note("Summed over all threads. ", make("a",
                {href: skopa.link("flame", {activity: "waiting"})}, "Show as a flame graph")),
            grid({...table, rows}, {
                columns: [
                    columns.share("share", "Share"),
                    {name: "total_ns", title: "Waited", draw: (row) =>
                        `${row.status === "estimated" ? "~" : ""}${format(row.total_ns, "ns")}`},
                    {name: "reason", draw: reason},
                    {name: "place", title: "Where", isText: true, isProse: true, draw: place},
                ],
                sort: "share", limit: 12, rest: rest("threads"),
            }),
        ].filter(Boolean);
    };

    const processes = (table) => grid(table, {
        columns: [{name: "name", title: "Process", wide: true}, "rank", "pid",
            {name: "peak_resident_bytes", title: "Peak memory"},
            {name: "read_bytes", title: "Read"}, {name: "written_bytes", title: "Written"},
            {name: "storage_read_bytes", title: "From storage"},
            {name: "storage_written_bytes", title: "To storage"}],
        limit: 10, rest: rest("threads"),
    });

    skopa.section({
        id: "threads", title: "Threads", order: 40,
        present: () => skopa.has("thread_totals"),
        draw: (element) => element.append(
            ...partIfAny("parallelism", "Threads in each state, over time", chart),
            ...partIfAny("thread_totals", "Each thread", threads),
            ...partIfAny("imbalance", "Balance", balance),
            ...partIfAny("wait_totals", "Where they waited", waits),
            ...partIfAny("process_totals", "Memory and I/O", processes)),
    });
}
