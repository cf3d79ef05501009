// What the sections of the report share: links to functions, estimates, and small pictures.
"use strict";
{
    const {make, format} = skopa;

    /** A value of the table `run`, or null. */
    const fact = (key) => (skopa.rows("run").find((row) => row.key === key) || {value: null}).value;

    const note = (...text) => make("p", {class: "note"}, text);

    /** "1 sample", "1,200 samples" */
    const count = (number, noun) => `${format(number, "count")} ${noun}${number === 1 ? "" : "s"}`;

    /** A finding may begin with a name, whose case must stay. */
    const sentence = (text) => text.replace(/^[a-z](?=[a-z-]* )/, (first) => first.toUpperCase())
        .replace(/([^.])$/, "$1.");

    /** A name from the program; a link, if there is an address. */
    const name = (text, href) =>
        make(href ? "a" : "span", {class: "name", href, title: text}, skopa.abridge(text));

    /** A row of `wait_places`. */
    const place = (row) => make("code", {}, row.place.replaceAll(" <- ", " ← "));

    /** The share of a row of `gpu_busy`, which is a lower bound unless it is exact. */
    const busy = (row) => {
        const share = format(row.share, "share");
        return row.status === "exact" ? share : share.startsWith("<") ? "> 0%" : `≥ ${share}`;
    };

    /** The GPU of a row of `gpu_busy` or `gpu_gaps`. */
    const gpuName = (row) => `GPU ${row.device}${"rank" in row ? ` of rank ${row.rank}` : ""}`;

    /** Some of a table's rows. */
    const subset = (table, test) =>
        ({...skopa.table(table), rows: skopa.rows(table).filter(test), leftOut: 0});

    /** A heading and what stands under it, or nothing if the table has no rows. */
    const partIfAny = (table, title, content) =>
        skopa.has(table) ? [skopa.part(table, title), content(skopa.table(table))].flat() : [];

    let modules = null;

    /** The address of a function's page, or null if it has none. With no module, any will do. */
    const functionLink = (text, module) => {
        if (!modules) {
            modules = new Map(skopa.rows("functions").map((row) => [row.function, []]));
            skopa.rows("functions").forEach((row) => modules.get(row.function).push(row.module));
        }
        const found = skopa.hasSection("functions") && (modules.get(text) || [])
            .find((each) => module === undefined || each === module);
        return found === undefined || found === false ? null :
            skopa.link("functions", {function: text, ...(found !== null && {module: found})});
    };

    /** Columns for a grid. */
    const columns = {
        name: (member, title) => ({name: member, ...(title && {title}), wide: true, isName: true}),
        share: (member, title, help) => ({name: member, title, help, bar: 1}),
        /** A function that is not what the row is about. */
        function: (member, title) => ({
            name: member, title,
            draw: (row) => row[member] ? name(row[member], functionLink(row[member])) : "",
        }),
    };

    const suffix = (unit) => unit && !["%", "ns", "bytes", "count"].includes(unit) ? unit : "";

    /** As in text: three digits, of the value or of a wider interval. */
    const decimalsOf = (row, value) => {
        const size = Math.max(Math.abs(value), (row.high - row.low) / 2);
        if (row.unit === "%" && (size >= 1 || value === 0)) {
            return 1;
        }
        const isWhole = [value, row.low, row.high].every((each) => Number.isInteger(Number(each)));
        return isWhole ? 0 :
            Math.max(0, Math.min(row.unit === "%" ? 3 : 9, 2 - Math.floor(Math.log10(size))));
    };

    /** A number of a row in a table of estimates, whose value is its `value` or its `mean`. */
    const amount = (row, number, round) => {
        if (row.unit === "ns" || row.unit === "bytes") {
            return format(number, row.unit);
        }
        const decimals = decimalsOf(row, "mean" in row ? row.mean : row.value);
        // Adding 0 turns a negative zero into a plain one.
        const digits = (round(number * 10 ** decimals) / 10 ** decimals + 0)
            .toLocaleString("en-US", {minimumFractionDigits: decimals});
        return row.unit === "%" ? `${digits}%` : digits;
    };

    /** "~15.3%": a tilde marks what is not exact. */
    const estimate = (row, value = row.value) =>
        `${row.status === "exact" ? "" : "~"}${amount(row, value, Math.round)}`;

    /** It is rounded outwards. */
    const interval = (row) => row.status === "exact" || row.low === null ? "" :
        `${amount(row, row.low, Math.floor)} to ${amount(row, row.high, Math.ceil)}`;

    columns.flags = {name: "flags", draw: (row) => make("span", {title: row.reason}, row.flags)};

    /** Those of a table of estimates whose values are in `member`. */
    columns.estimate = (member) => [
        {name: member, draw: (row) => estimate(row, row[member])},
        {name: "unit", draw: (row) => suffix(row.unit), isWanted: (row) => suffix(row.unit)},
        {
            name: "low", title: "95% interval", draw: interval,
            isWanted: (row) => row.status !== "exact" && row.low !== null,
        },
        {
            name: "coverage", title: "Counted", help: "The part of the whole that was counted",
            isWanted: (row) => row.coverage !== null && row.coverage < 1,
        },
        columns.flags,
    ];

    /** Says why some rows of a table of estimates have no value, once for each reason. */
    const missing = (rows) => {
        const reasons = new Map();
        for (const row of rows.filter(({status}) => status === "missing")) {
            reasons.set(row.reason, (reasons.get(row.reason) || new Set()).add(row.name));
        }
        return [...reasons].map(([reason, names]) =>
            note("Missing ", make("code", {}, [...names].join(", ")), `: ${reason}`));
    };

    /** A box in the colour of a series, from 0 to 5, with members for its `style`. */
    const box = (series, style = {}, title = null) => {
        const element = make("i", {class: `series-${series}`, title});
        Object.assign(element.style, style);
        return element;
    };

    const percent = (part) => `${Math.min(Math.max(part, 0), 1) * 100}%`;

    /** @param {{series: number, label: string}[]} entries */
    const legend = (entries) => make("div", {class: "legend"},
        entries.map(({series, label}) => make("span", {}, box(series), label)));

    /** An element that is filled anew by `show(...children)`. */
    const slot = () => {
        const element = make("div");
        const show = (...children) => element.replaceChildren(make("div", {}, children));
        return Object.assign(element, {show});
    };

    /** How to get the rows of a table that the page leaves out. */
    const rest = (view) => `For all: skopa report RUN --view ${view} --limit 0`;

    skopa.report = {
        fact, note, count, sentence, name, place, busy, subset, partIfAny, functionLink, columns,
        gpuName, estimate, interval, missing, box, percent, legend, slot, rest,
    };
}
