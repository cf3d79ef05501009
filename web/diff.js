// The page of `skopa diff`: its conclusion, and a table for each kind of row. The flame graph
// registers its own section.
"use strict";
{
    const {make, format} = skopa;

    const KINDS = [
        {kind: "total", heading: "Whole run"},
        {kind: "function", heading: "Functions", scope: "Module"},
        {kind: "kernel", heading: "GPU kernels"},
        {kind: "copy", heading: "Memory copies"},
        {kind: "region", heading: "Regions, by wall time", scope: "Category"},
        {kind: "metric", heading: "Metrics", scope: "Core"},
        {kind: "counter", heading: "Counters", scope: "Core"},
    ];
    const TONES = {
        grew: "bad", slower: "bad", shrank: "good", faster: "good",
        noise: "muted", reference: "muted", unjudged: "muted",
    };
    const MEANINGS = {
        grew: "It takes more time, against the rest of the run",
        shrank: "It takes less time, against the rest of the run",
        slower: "It takes more time",
        faster: "It takes less time",
        noise: "Noise alone could give this change",
        reference: "The others were measured against it",
        unjudged: "These runs cannot tell a change from noise",
    };
    const MEASURES = {self: ", by their own CPU time", total: ", with all that they call"};
    const ROWS = 12;

    const signed = (percent, decimals) =>
        `${percent < 0 ? "−" : "+"}${Math.abs(percent).toFixed(decimals)}%`;

    const drawChange = (row) => make("span", {class: TONES[row.verdict]},
        row.change !== null ? signed(row.change * 100, 1) :
            row.base_value === 0 && row.new_value > 0 ? "new" : "–");

    const drawInterval = ({change, low, high}) => make("span", {class: "muted"}, low !== null &&
        (high > 10 * Math.max(1, 1 + change) ? "very wide" :
            `${signed(Math.floor(low * 100), 0)} to ${signed(Math.ceil(high * 100), 0)}`));

    const drawVerdict = ({verdict, fails}) => make(TONES[verdict] === "muted" ? "span" : "strong",
        {class: TONES[verdict], title: MEANINGS[verdict]}, verdict, fails ? ", fails" : "");

    const drawKind = ({kind, heading, scope}) => {
        const table = skopa.table("changes");
        const rows = table.rows.filter((row) => row.kind === kind);
        const usual = kind === "counter" ? "count" : null;
        const value = (name, title) =>
            ({name, title, draw: (row) => format(row[name], row.unit || usual)});
        const columns = [
            {name: "name", wide: true, isName: kind !== "region"},
            {name: "scope", title: scope},
            {name: "verdict", draw: drawVerdict}, {name: "change", draw: drawChange},
            {name: "low", title: "Interval", draw: drawInterval},
            "base_share", "new_share", value("base_value", "Base"), value("new_value", "New"),
            "base_calls", "new_calls",
        ];
        const link = kind === "function" && skopa.hasSection("flame") ?
            (row) => skopa.link("flame", {search: `"${row.name}"`}) : undefined;
        const measure = kind === "function" && MEASURES[skopa.rows("summary")[0].function_time];
        const options = {columns, link, limit: ROWS, search: rows.length > ROWS};
        return rows.length > 0 &&
            [make("h2", {}, heading, measure), skopa.grid({...table, name: kind, rows}, options)];
    };

    const drawNote = ({run, what, remedy}) => make("p", {class: "note"},
        run ? `${run}: ${what}` : what.replace(/^./, (letter) => letter.toUpperCase()),
        ". ", remedy);

    skopa.section({
        id: "changes",
        title: "Changes",
        order: 0,
        draw: (element) => {
            const [{conclusion, confidence, outcome}] = skopa.rows("summary");
            element.append(make("div", {},
                make("div", {class: "panel"},
                    make("p", {id: "conclusion"}, make("strong", {}, conclusion)),
                    outcome && make("p", {id: "outcome"}, outcome),
                    make("p", {class: "note"}, `At ${format(confidence, "share")} confidence. ` +
                        "“Grew” and “shrank” are against the rest of the run, so one " +
                        "change does not move the others."),
                    skopa.rows("notes").map(drawNote)),
                KINDS.map(drawKind),
                make("h2", {}, "Runs"),
                skopa.grid(skopa.table("runs"), {
                    columns: ["side", "run", {name: "command", wide: true}, "host", "exit_status",
                        "samples"],
                })));
        },
    });
}
