// The sections of top-down bars, and of the other metrics and the counters.
"use strict";
{
    const {make, format, grid, rows} = skopa;
    const {note, subset, partIfAny, functionLink, columns, estimate, interval, missing, box,
        percent, slot} = skopa.report;

    const SERIES = new Map([
        ["frontend_bound", 1], ["backend_bound", 5], ["retiring", 3], ["bad_speculation", 2],
    ]);
    /** It also ends parents that run in a circle. */
    const DEEPEST = 5;

    const isRoot = (row) => row.section === "top-down" && !row.parent && row.value !== null;
    const seriesOf = (root) => SERIES.get(root.name) || 4;
    const distinct = (values) => [...new Set(values)];

    /** A bar to the value, with a whisker over its interval. */
    const gauge = (row, series) => {
        const whisker = row.status !== "exact" && row.low !== null && make("b");
        if (whisker) {
            whisker.style.left = percent(row.low / 100);
            whisker.style.right = percent(1 - row.high / 100);
        }
        return make("div", {class: "gauge", "aria-hidden": "true"},
            box(series, {width: percent(row.value / 100)}), whisker);
    };

    const branch = (row, series, depth) => {
        const label = make("td", {title: row.description}, make("code", {}, row.name));
        label.style.paddingLeft = `${depth * 20}px`;
        const children = depth === DEEPEST ? [] : rows("metrics").filter((child) =>
            child.parent === row.name && child.core === row.core && child.value !== null);
        return [
            make("tr", {class: depth === 0 ? "root" : "child", "data-metric": row.name}, label,
                make("td", {class: "figure"}, estimate(row)),
                make("td", {class: "picture"}, row.unit === "%" ? gauge(row, series) :
                    make("span", {class: "muted"}, row.description || row.unit)),
                make("td", {class: "figure muted", title: row.reason},
                    interval(row) || (row.status === "exact" ? "exact" : "no interval")),
                make("td", {class: "figure muted"}, format(row.coverage, "share"))),
            children.map((child) => branch(child, series, depth + 1)),
        ];
    };

    const culprits = (core, roots) => {
        const named = roots.filter((root) =>
            rows("culprits").some((row) => row.core === core && row.name === root.name));
        if (named.length === 0) {
            return null;
        }
        const list = slot();
        const choose = (root) => {
            buttons.forEach((button, i) => button.setAttribute("aria-pressed", named[i] === root));
            list.show(grid(
                subset("culprits", (row) => row.core === core && row.name === root.name), {
                    columns: [
                        columns.share("share", "Share of it"), columns.name("function"), "module",
                        {name: "cycle_share", title: "Of cycles"},
                        {name: "value", title: "Value there", draw: estimate},
                        {name: "low", title: "95% interval", draw: interval}, columns.flags,
                    ],
                    sort: "share", limit: 10, link: (row) => functionLink(row.function, row.module),
                }));
        };
        const buttons = named.map((root) =>
            make("button", {onclick: () => choose(root)}, root.name));
        const stalls = named.filter((root) => root.name !== "retiring");
        choose(stalls.sort((one, other) => other.value - one.value)[0] || named[0]);
        return [make("h2", {}, "The functions behind it"),
            make("div", {class: "toolbar"}, buttons), list];
    };

    const topdown = (core) => {
        const roots = rows("metrics").filter((row) => isRoot(row) && row.core === core);
        const verdict = rows("findings")
            .find((row) => row.kind === "bottleneck" && row.source === core);
        return [
            core && make("h2", {}, `On ${core}`),
            make("div", {class: "panel topdown"},
                verdict && make("p", {}, make("strong", {}, skopa.report.sentence(verdict.what)),
                    " ", make("span", {class: "muted"}, verdict.remedy)),
                make("table", {},
                    make("tr", {class: "muted"}, ["", "Value", "", "95% interval", "Counted"]
                        .map((title) => make("th", {class: "figure"}, title))),
                    roots.map((root) => branch(root, seriesOf(root), 0)))),
            note("The first level divides the core's time. An indented metric helps to explain " +
                "the one above it, and is not a part of its percentage."),
            missing(rows("metrics").filter((row) =>
                row.section === "top-down" && row.core === core)),
            culprits(core, roots),
        ];
    };

    skopa.section({
        id: "topdown", title: "Top-down", order: 50,
        present: () => rows("metrics").some(isRoot),
        draw: (element) => element.append(make("div", {},
            distinct(rows("metrics").filter(isRoot).map((row) => row.core)).map(topdown))),
    });

    /** `about` is the column of prose, which takes the spare width even when empty. */
    const estimates = (about) => (table) => {
        const known = table.rows.filter((row) => row.value !== null);
        const hasCores = distinct(known.map((row) => row.core).filter(Boolean)).length > 1;
        return [
            known.length > 0 && grid({...table, rows: known}, {
                columns: [
                    {name: "name", draw: (row) => make("code", {title: row.formula}, row.name)},
                    {name: "core", isWanted: () => hasCores}, ...columns.estimate("value"),
                    {
                        name: about, title: known.some((row) => row[about]) ? "About" : "",
                        isProse: true, isWanted: () => true,
                    },
                ],
                limit: 100, search: known.length > 25,
            }),
            ...missing(table.rows),
        ].filter(Boolean);
    };

    skopa.section({
        id: "counters", title: "Counters", order: 55,
        present: () => skopa.has("metrics") || skopa.has("counters"),
        draw: (element) => element.append(
            ...partIfAny("metrics", "Metrics", estimates("description")),
            ...partIfAny("counters", "Events", estimates("note"))),
    });
}
