// The section of GPU samples: the sampled kernels, and the chosen one's stalls, instructions and
// source lines.
"use strict";
{
    const {make, format, grid} = skopa;
    const {note, count, name, subset, columns, slot} = skopa.report;

    /** A row with this much of its kernel's samples stands out. */
    const HOT = 0.1;

    /** Of instructions with no text, so many of the hottest are shown at first. */
    const OFFSETS = 20;

    const SAMPLES = [columns.share("share", "Share"), "samples"];
    const STALLS = [
        {name: "issued_share", title: "Issued", help: "Of the row's own samples"},
        {name: "stall_reason", title: "Main stall", draw: (row) => row.stall_reason ?
            [row.stall_reason, " ", make("span", {class: "muted"},
                format(row.stall_share, "share"))] : ""},
    ];
    const LINE = {name: "line", draw: (row) => row.line === null ? "" :
        make("span", {title: row.file}, `${(row.file || "").split("/").pop()}:${row.line}`)};

    const source = (row) => (row.source || "").trim();
    /** Without the text of instructions, rows come by falling samples. */
    const hasText = () => skopa.rows("gpu_sample_instructions").some((row) => row.instruction);
    const rowClass = (row) => row.share >= HOT && "hot";

    const instructions = (table) => grid(table, {
        columns: [
            ...SAMPLES,
            {name: "offset", draw: (row) => row.offset === null ? "" :
                make("code", {}, `0x${BigInt(row.offset).toString(16)}`)},
            {name: "instruction", wide: true, isWanted: (row) => row.instruction,
                draw: (row) => row.instruction || "[unknown]"},
            ...STALLS, LINE, {name: "source", draw: (row) => make("code", {}, source(row))},
        ],
        rowClass, ...hasText() ? {limit: table.rows.length} : {sort: "share", limit: OFFSETS},
    });

    const lines = (table, sort) => grid(table, {
        columns: [...SAMPLES, LINE,
            {name: "source", wide: true, draw: source, isWanted: () => true}, ...STALLS],
        limit: table.rows.length, rowClass, sort,
    });

    const describe = (kernel) => {
        const of = (table) => subset(table, (row) => row.kernel_index === kernel.kernel_index);
        const [stalls, listing, byLine] =
            ["gpu_sample_stalls", "gpu_sample_instructions", "gpu_sample_lines"].map(of);
        const listed = listing.rows.reduce((sum, row) => sum + row.samples, 0);
        const linesPart = (sort) => byLine.rows.some((row) => row.line !== null) &&
            [make("h3", {}, "By source line"), lines(byLine, sort)];
        return [
            make("h2", {}, "Inside ", name(kernel.kernel || "[unknown]")),
            stalls.rows.length > 0 && [
                note(`The wave issued an instruction in ${format(kernel.issued_share, "share")} ` +
                    "of the samples. In the others it was stalled:"),
                grid(stalls, {columns: [...SAMPLES, {name: "stall_reason", wide: true}]}),
            ],
            !hasText() && linesPart("share"),
            listing.rows.length > 0 && [make("h3", {}, "Sampled instructions"),
                instructions(listing)],
            listed < kernel.samples && note("This page leaves out instructions with " +
                `${count(kernel.samples - listed, "sample")}. For all: ` +
                `skopa report RUN --kernel ${kernel.kernel_index} --limit 0`),
            hasText() && linesPart(),
        ];
    };

    const method = ({method: how, interval, unit}) => how && [
        ` Sampled by ${how}`,
        interval !== null && unit && `, every ${format(interval, "count")} ${unit}`,
        how === "host_trap" &&
            ", so a sample may lie up to two instructions from the one that waits",
        ".",
    ];

    const draw = (element) => {
        const table = skopa.table("gpu_sample_kernels");
        const list = grid(table, {
            columns: [...SAMPLES, {...columns.name("kernel"), isWanted: () => true,
                draw: (row) => skopa.abridge(row.kernel) || "[unknown]"}, ...STALLS],
            sort: "share", limit: 8, rest: skopa.report.rest("pc"),
            link: (row) => skopa.link("instructions", {kernel: row.kernel_index}),
        });
        const detail = slot();
        element.append(note("A sample is one wave seen at one instruction, so a share is of the " +
            "waves' time.", skopa.rows("gpu_methods").map(method)), list, detail);
        return (parameters) => {
            const kernel = table.rows[Number(parameters.get("kernel"))] || table.rows[0];
            list.mark(kernel);
            detail.show(describe(kernel));
        };
    };

    skopa.section({
        id: "instructions", title: "GPU instructions", order: 70, draw,
        present: () => skopa.has("gpu_sample_kernels"),
    });
}
