// The section that the report opens with: the run in a few figures, what stands out in each other
// section, and what to know before trusting them. Each finding links to its evidence.
"use strict";
{
    const {make, format, rows, link} = skopa;
    const {fact, count, name, place, busy, gpuName, sentence, functionLink} = skopa.report;

    /** A profile is flat if no function has this share to itself. */
    const FLAT = 0.1;

    /** [section, part of it, the link's words] */
    const FUNCTIONS = ["functions", null, "Functions"];
    const WAITS = ["threads", "wait_totals", "Waits"];
    const THREADS = ["threads", null, "Threads"];
    const GPU_USE = ["kernels", "gpu_busy", "GPU use"];
    const INSTRUCTIONS = ["instructions", null, "GPU instructions"];
    const METRICS = ["counters", "metrics", "Metrics"];
    const COUNTERS = ["counters", "counters", "Counters"];
    const RANKS = ["ranks", null, "Ranks"];
    const RUN = ["run", null, "The run"];

    /** By the kind of a finding: its label, and its evidence. These are about the program. */
    const VERDICTS = new Map([
        ["kernel", ["System time", FUNCTIONS]],
        ["bottleneck", ["Bottleneck", ["topdown", null, "Top-down"], METRICS]],
        ["idle_gpu", ["Idle GPU", ["kernels", "gpu_gaps", "Idle gaps"], GPU_USE]],
        ["imbalance", ["Imbalance", ["threads", "imbalance", "Balance"]]],
        ["rank_imbalance", ["Imbalance", RANKS]],
        ["much_mpi", ["Waiting", RANKS]],
        ["lock_waits", ["Lock waits", WAITS]],
        ["few_cpus", ["Scheduling", ["threads", "parallelism", "Threads over time"]]],
    ]);

    /** And these about the profile. */
    const DOUBTS = new Map([
        ["no_samples", ["No samples", WAITS, RUN]],
        ["few_samples", ["Few samples", FUNCTIONS]],
        ["unsampled", ["Unsampled", FUNCTIONS]],
        ["cut_stacks", ["Cut stacks", ["flame", null, "Flame graph"], FUNCTIONS]],
        ["no_symbols", ["No names", FUNCTIONS]],
        ["loss", ["Lost", ["run", "losses", "Losses"]]],
        ["ranks_cut_short", ["Cut short", ["ranks", "rank_totals", "Each rank"]]],
        ["filter", ["Filtered", RUN]],
        ["missing_counters", ["Missing", COUNTERS]],
        ["inconsistent_metrics", ["Doubtful", METRICS]],
        ["bursty_metrics", ["Doubtful", METRICS]],
        ["few_slices", ["Doubtful", METRICS]],
        ["sampled_threads", ["Estimated", THREADS]],
        ["serialised", ["Serialised", ["kernels", "kernel_counters", "GPU counters"]]],
        ["gpu_unsure", ["Lower bounds", GPU_USE]],
        ["few_gpu_samples", ["Few samples", INSTRUCTIONS]],
        ["no_gpu_lines", ["No lines", INSTRUCTIONS]],
    ]);

    /** The link is to the first of `evidence` that the page has. */
    const card = (kind, [label, ...evidence], what, remedy) => {
        const [section, at, words] = evidence.find(([id]) => skopa.hasSection(id)) || RUN;
        return make("li", {"data-kind": kind},
            make("span", {class: "label"}, label),
            make("div", {}, make("div", {class: "what"}, what),
                remedy && make("div", {class: "remedy"}, remedy)),
            make("a", {class: "evidence", href: link(section, at ? {at} : {})}, words));
    };

    const quote = (row, kinds) => card(row.kind, kinds.get(row.kind) || ["Note"],
        row.source ? [make("code", {}, row.source), `: ${row.what}.`] : sentence(row.what),
        row.remedy);

    const strong = (value, unit) => make("strong", {}, format(value, unit));
    const functionName = (row) => name(row.function, functionLink(row.function, row.module));

    const cpuTime = () => {
        const [first, ...others] = rows("functions").filter((row) => row.samples > 0).slice(0, 3);
        if (!first) {
            return null;
        }
        const kernel = rows("functions")
            .find((row) => row.function === "[kernel]" && row.self_ns > first.self_ns);
        const mpi = rows("rank_spread").find((row) => row.kind === "load" && row.name === "MPI");
        return card("cpu_time", ["CPU time", ["flame", null, "Flame graph"], FUNCTIONS], [
            "The hottest function is ", functionName(first), ", with ",
            strong(first.self_share, "share"), " of the time in its own code.",
            others.map((row, i) => [i ? " and " : " Then ", functionName(row),
                ` (${format(row.self_share, "share")})`]),
            others.length > 0 && ".",
            kernel && ` The operating system takes ${format(kernel.self_share, "share")}.`,
            mpi && ` These shares include MPI, where a rank spends ${format(mpi.mean_ns, "ns")} ` +
                "on average.",
        ], (kernel || first).self_share < FLAT &&
            "No one function stands out. The flame graph shows under which callers they add up.");
    };

    const gpuTime = ([top] = rows("kernel_totals")) => top &&
        card("gpu_time", ["GPU time", ["kernels", "kernel_totals", "Kernels"]], [
            "The kernel ", name(top.name || "[unknown]"), " takes ", strong(top.share, "share"),
            ` of the kernels' time: ${format(top.total_ns, "ns")} in ${count(top.calls, "call")}.`,
        ]);

    const gpuInstruction = () => {
        const hottestOf = (table) => rows(table).filter((row) => row.kernel_index === 0)
            .sort((one, other) => other.samples - one.samples)[0] || {};
        const instruction = hottestOf("gpu_sample_instructions");
        const top = instruction.instruction ? instruction : hottestOf("gpu_sample_lines");
        const where = top.instruction ||
            top.line && `${(top.file || "").split("/").pop()}:${top.line}`;
        return where && card("gpu_instruction", ["In a kernel", INSTRUCTIONS], [
            strong(top.share, "share"), " of the samples in ", name(top.kernel || "[unknown]"),
            " are at ", make("code", {}, where),
            top.stall_reason && `, whose main stall is ${top.stall_reason}`, ".",
        ]);
    };

    const waiting = ([top] = rows("wait_totals")) => top && card("waiting", ["Waiting", WAITS], [
        "Threads waited longest at ", place(rows("wait_places")[0]),
        top.reason && ` (${top.reason})`, ": ", top.status === "estimated" && "about ",
        strong(top.total_ns, "ns"), `, or ${format(top.share, "share")} of all waiting.`,
    ]);

    const region = (top = rows("region_totals").find((row) => row.total_ns > 0)) => top &&
        card("region", ["Regions", ["regions", null, "Regions"]], [
            "The region ", name(top.name || ""), " takes the most time: ",
            strong(top.total_ns, "ns"), ` in ${count(top.count, "visit")}.`,
        ]);

    const estimates = () => {
        const number = ["counters", "metrics", "kernel_counters"].flatMap((table) => rows(table))
            .filter((row) => row.status === "estimated").length;
        return number > 0 && card("estimated",
            ["Estimated", ["counters", null, "Counters"], ["kernels", "kernel_counters", "GPU"]],
            `Counters and metrics that are marked ~ are estimates (${count(number, "value")}): ` +
                "their events were counted for only a part of the run.",
            "Go by their 95% intervals.");
    };

    const isWhole = () => fact("complete") === "1" && rows("totals")[0].samples > 0 &&
        !rows("findings").some(({kind}) => ["loss", "cut_stacks", "notice"].includes(kind));

    const tile = (label, value, detail, isBad) => make("div", {class: "panel"},
        make("div", {class: "muted"}, label), make("strong", {class: isBad && "bad"}, value),
        make("div", {class: "muted"}, detail));

    const timeTile = () => {
        const [start, end, from, to] = ["program_start_ns", "duration_ns", "window_from_ns",
            "window_to_ns"].map((key) => fact(key) && Number(fact(key)));
        if (from !== null || to !== null) {
            const until = Math.min(to === null ? Infinity : to, end || Infinity);
            return tile("Part of the run", `${format(from || 0, "ns")} to ` +
                `${until === Infinity ? "the end" : format(until, "ns")}`,
            end && `of ${format(end, "ns")}`);
        }
        return end !== null && tile("Wall time", format(start <= end ? end - start : end, "ns"));
    };

    const endingTile = () => {
        const status = fact("exit_status");
        const detail = fact("signal") ? `killed by ${fact("signal")}` :
            fact("complete") !== "1" && "the capture is incomplete";
        return fact("attached") ? tile("Attached to", fact("pid")) :
            tile("Exit status", status || "not known", detail, status !== "0");
    };

    const ranksTile = () => {
        const [read, size, hosts] = ["ranks_read", "rank_count", "host_count"]
            .map((key) => Number(fact(key)));
        return fact("ranks_read") && tile("Ranks",
            format(read, "count") + (size > read ? ` of ${format(size, "count")}` : ""),
            hosts > 0 && `on ${count(hosts, "host")}`);
    };

    const tiles = () => {
        const [{cpu_ns, selected_ns, samples}] = rows("totals");
        const memory = Number(fact("max_rss_bytes"));
        const [gpu] = [...rows("gpu_busy")].sort((one, other) => other.share - one.share);
        return make("div", {class: "tiles"},
            ranksTile(), timeTile(),
            selected_ns !== null && tile("Selected", format(selected_ns, "ns"), fact("selection")),
            cpu_ns !== null && tile("CPU time", format(cpu_ns, "ns")),
            samples > 0 && tile("Samples", format(samples, "count")),
            gpu && gpu.busy_ns > 0 && tile(`${gpuName(gpu)} busy`, busy(gpu)),
            memory > 0 && tile("Peak memory", format(memory, "bytes")),
            endingTile());
    };

    const list = (kind, title, cards) => cards.some(Boolean) &&
        [title && skopa.part(kind, title), make("ul", {class: `findings ${kind}`},
            cards.filter(Boolean))];

    const hottest = () => skopa.hasSection("functions") && [
        skopa.part("functions", "Hottest functions"),
        skopa.report.functionGrid({
            ...skopa.table("functions"), leftOut: 0,
            rows: rows("functions").filter((row) => row.self_ns > 0).slice(0, 10),
        }),
    ];

    const draw = (element) => {
        const about = [fact("host"), fact("rank") && `rank ${fact("rank")}`,
            fact("start_time") && fact("start_time").replace(/T(.*)Z/, " $1 UTC"), fact("filter")];
        const verdicts = rows("findings").filter(({kind}) => VERDICTS.has(kind));
        const isOfJob = ({kind}) => kind === "rank_imbalance" || kind === "much_mpi";
        const doubts = rows("findings").filter(({kind}) => !VERDICTS.has(kind));
        const {leftOut} = skopa.table("findings");
        element.append(make("div", {},
            make("p", {class: "command"}, make("code", {}, fact("command")),
                make("span", {class: "muted"}, about.filter(Boolean).join(" · "))),
            tiles(),
            list("verdicts", null, [...verdicts.filter(isOfJob).map((row) => quote(row, VERDICTS)),
                cpuTime(), gpuTime(), gpuInstruction(),
                ...verdicts.filter((row) => !isOfJob(row)).map((row) => quote(row, VERDICTS)),
                waiting(), region()]),
            list("doubts", "How far to trust this", [
                isWhole() && card("whole", ["Complete"], "No record was lost, and no stack cut."),
                ...doubts.map((row) => quote(row, DOUBTS)), estimates(),
                leftOut > 0 && card("notice", ["Note"],
                    `This page leaves out ${count(leftOut, "further note")}.`,
                    "For all: skopa report RUN"),
            ]),
            hottest()));
    };

    skopa.section({id: "findings", title: "Findings", order: 10, draw});
}
