// The section of GPU work: kernels, each GPU's use and idle gaps, copies, and counters.
"use strict";
{
    const {make, format, grid, rows} = skopa;
    const {note, name, busy, gpuName, subset, partIfAny, functionLink, columns, missing, slot,
        rest} = skopa.report;

    const GAP_KEYS = ["rank", "device", "gap"];
    const keysOf = (gap) => GAP_KEYS.filter((key) => key in gap);

    const kernels = (table) => {
        const sampled = new Map(rows("gpu_sample_kernels").map((row) => [row.kernel, row]));
        return grid(table, {
            columns: [columns.share("share", "Share", "Of all kernels' time"), "total_ns",
                columns.name("name", "Kernel"), "calls", "mean_ns", "min_ns", "max_ns"],
            sort: "share", limit: 15, search: table.rows.length > 15, rest: rest("kernels"),
            link: (row) => sampled.has(row.name) &&
                skopa.link("instructions", {kernel: sampled.get(row.name).kernel_index}),
        });
    };

    const use = (table) => grid(table, {
        columns: [
            "rank", {name: "device", title: "GPU"}, {name: "name", wide: true}, "host",
            {name: "ranks", title: "Ranks on it", isWanted: (row) => row.ranks > 1},
            {...columns.share("share", "Busy"), draw: busy},
            {name: "observed_ns", title: "Of"}, {name: "kernel_ns", title: "Kernels"},
            {name: "copy_ns", title: "Copies"},
            columns.share("span_share", "Busy from first work to last"),
        ],
    });

    const activity = (gap) => {
        const table = subset("gpu_gap_activity",
            (row) => GAP_KEYS.every((key) => row[key] === gap[key]));
        table.rows.sort((one, other) => other.total_ns - one.total_ns);
        return [
            make("h3", {}, "The longest activities in the gap of ",
                `${format(gap.duration_ns, "ns")} on ${gpuName(gap)}`),
            note("From ", gap.previous ? name(gap.previous) : "the start", " to ",
                gap.next ? name(gap.next) : "the end", ". ", gap.enclosing_function &&
                ["The CPU was mostly inside ",
                    name(gap.enclosing_function, functionLink(gap.enclosing_function)), "."]),
            table.rows.length === 0 ? note("No CPU sample or GPU call falls in it.") : grid(table, {
                columns: [{name: "total_ns", title: "Time"},
                    {name: "kind", draw: (row) => row.kind === "call" ? "GPU call" : "CPU samples"},
                    columns.name("name"), {name: "module", title: "Module or category"}, "count"],
                sort: "total_ns", limit: 8,
                link: (row) => row.kind === "function" && functionLink(row.name, row.module),
            }),
        ];
    };

    const copies = (table) => grid(table, {
        columns: [{name: "direction", wide: true}, "count", "total_ns",
            {name: "bytes", title: "Size"}, {name: "bytes_per_second", title: "Bandwidth"}],
    });

    const counters = (table) => {
        const known = table.rows.filter((row) => row.mean !== null);
        return [
            known.length > 0 && note("The mean of one dispatch."),
            known.length > 0 && grid({...table, rows: known}, {
                columns: [columns.name("kernel"), {name: "device", title: "GPU"}, "architecture",
                    {name: "name", title: "Counter"}, ...columns.estimate("mean"), "dispatches"],
                search: true, rest: rest("gpu-counters"),
            }),
            ...missing(table.rows),
        ].filter(Boolean);
    };

    const draw = (element) => {
        const longest = [...rows("gpu_gaps")]
            .sort((one, other) => other.duration_ns - one.duration_ns);
        const gaps = grid({...skopa.table("gpu_gaps"), rows: longest}, {
            columns: [
                "rank", {name: "device", title: "GPU"},
                {name: "duration_ns", title: "Idle", bar: longest[0] && longest[0].duration_ns},
                {name: "start_ns", title: "From"},
                {name: "next", title: "Until", wide: true, isWanted: () => true,
                    draw: (row) => skopa.abridge(row.next) || "the end"},
                "region", columns.function("hottest_function", "Hottest on the CPU"),
                {name: "longest_call", title: "Longest GPU call"},
            ],
            sort: "duration_ns", limit: 6,
            link: (row) => skopa.link("kernels", keysOf(row).map((key) => [key, row[key]])),
        });
        const detail = slot();
        element.append(
            ...partIfAny("kernel_totals", "Kernels", kernels),
            ...partIfAny("gpu_busy", "GPU use", use),
            ...partIfAny("gpu_gaps", "Longest idle gaps", () => [gaps, detail]),
            ...partIfAny("copy_totals", "Memory copies", copies),
            ...partIfAny("kernel_counters", "GPU counters", counters));
        return (parameters) => {
            const asked = rows("gpu_gaps").find((row) =>
                keysOf(row).every((key) => String(row[key]) === parameters.get(key)));
            const gap = asked || longest[0];
            gaps.mark(gap);
            detail.show(gap && activity(gap));
            if (asked) {
                detail.scrollIntoView({block: "nearest"});
            }
        };
    };

    skopa.section({
        id: "kernels", title: "GPU kernels", order: 60, draw,
        present: () => skopa.has("kernel_totals") || skopa.has("copy_totals"),
    });
}
