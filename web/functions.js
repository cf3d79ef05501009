// The section of functions: their list, or the one that the address names, with its callers, its
// callees, its lines and its metrics.
"use strict";
{
    const {make, format, grid} = skopa;
    const {note, count, subset, functionLink, columns, slot, rest} = skopa.report;

    /** What the rows of time with no stack stand for. */
    const REMAINDERS = new Map([
        ["[kernel]", "CPU time in the operating system's kernel, where nothing is sampled."],
        ["[unsampled]", "CPU time that is in no sample."],
        ["[no stack]", "Samples that came without a stack."],
    ]);

    skopa.report.functionGrid = (table, options) => grid(table, {
        columns: [
            columns.share("self_share", "Self", "The part of the CPU time in its own code"),
            {name: "self_ns", title: "Self time"},
            columns.share("total_share", "Total", "With all that it calls"),
            {name: "total_ns", title: "Total time"},
            columns.name("function"), "module",
            {name: "samples", help: "Those taken in its own code"},
        ],
        sort: "self_share",
        link: (row) => functionLink(row.function, row.module),
        ...options,
    });

    const falling = (member) => (one, other) => other[member] - one[member];

    /** The columns of `callers` for the other function's name and module, and for the share. */
    const CALLER = ["caller", "caller_module", "share"];
    const CALLEE = ["function", "module", "caller_share"];

    const neighbours = (title, table, [member, module, share], none) =>
        make("div", {"data-side": member},
            make("h2", {}, title),
            table.rows.length === 0 ? note(none) : grid(table, {
                columns: [columns.share(share, "Share", "Of this function's total time"),
                    {name: "total_ns", title: "Time"}, columns.name(member, "Function")],
                sort: share, limit: 12, link: (row) => functionLink(row[member], row[module]),
            }));

    const calls = (chosen, isChosen) => {
        const callees = subset("callers",
            (row) => row.caller === chosen.function && row.caller_module === chosen.module);
        callees.rows.sort(falling("total_ns"));
        const callers = subset("callers", isChosen);
        const isRecursive = callers.rows.reduce((sum, row) => sum + row.total_ns, 0) >
            chosen.total_ns;
        const {leftOut} = skopa.table("callers");
        return [
            make("div", {class: "pair"},
                neighbours("Called by", callers, CALLER, "No caller is in this page."),
                neighbours("Calls", callees, CALLEE,
                    chosen.self_ns === chosen.total_ns ? "All its time is in its own code." :
                        "No callee is in this page.")),
            isRecursive && note("It is recursive. One stack can hold several of these calls, so " +
                "their shares add up to more than 100%."),
            leftOut > 0 && note(`This page leaves out ${count(leftOut, "light call")} of the ` +
                "profile. For all callers: skopa report RUN --function NAME"),
        ];
    };

    const lines = (isChosen) => {
        const table = subset("function_lines", isChosen);
        if (table.rows.length === 0) {
            return note("This page leaves out its source lines. For them: " +
                "skopa report RUN --view source --function NAME");
        }
        table.rows.sort(falling("total_ns"));
        if (!table.rows.some((row) => row.line)) {
            return table.rows[0].file && note("In ", make("code", {}, table.rows[0].file));
        }
        return [make("h2", {}, "Source lines"), grid(table, {
            columns: [columns.share("share", "Share", "Of this function's total time"),
                {name: "total_ns", title: "Total time"}, {name: "self_ns", title: "Self time"},
                "line", {name: "file", wide: true}],
            sort: "share", limit: 12,
        })];
    };

    const metrics = (isChosen) => {
        const table = subset("function_metrics", (row) => isChosen(row) && row.value !== null);
        if (!skopa.rows("function_metrics").some(isChosen)) {
            return skopa.table("function_metrics").leftOut > 0 && note("This page has only the " +
                "hottest functions' counters. For all: skopa export RUN -e csv");
        }
        return table.rows.length > 0 && [make("h2", {}, "Counters and metrics"), grid(table, {
            columns: [{name: "name", wide: true}, ...columns.estimate("value"), "core"], limit: 12,
        })];
    };

    const figure = (label, share, time) => make("div", {class: "panel"},
        make("div", {class: "muted"}, label), make("strong", {}, format(share, "share")),
        make("span", {class: "muted"}, ` ${format(time, "ns")}`));

    const describe = (chosen) => {
        const isChosen = (row) => row.function === chosen.function && row.module === chosen.module;
        const remainder = chosen.module === null && REMAINDERS.get(chosen.function);
        return [
            make("div", {class: "toolbar links"},
                make("a", {href: skopa.link("functions")}, "All functions"),
                skopa.hasSection("flame") && make("a",
                    {href: skopa.link("flame", {search: `"${chosen.function}"`})},
                    "Show in the flame graph")),
            make("h2", {class: "chosen", tabindex: -1}, chosen.function),
            note(remainder || chosen.module),
            make("div", {class: "tiles"}, figure("Self", chosen.self_share, chosen.self_ns),
                figure("Total", chosen.total_share, chosen.total_ns)),
            !remainder && [calls(chosen, isChosen), lines(isChosen), metrics(isChosen)],
        ];
    };

    const draw = (element) => {
        const table = skopa.table("functions");
        const list = skopa.report.functionGrid(
            {...table, rows: table.rows.filter((row) => row.total_ns > 0)},
            {search: true, limit: 50, rest: rest("functions")});
        const detail = slot();
        let previous = null;
        element.append(detail, list);
        return (parameters) => {
            const wanted = parameters.get("function");
            const chosen = table.rows.find((row) =>
                row.function === wanted && row.module === parameters.get("module"));
            list.hidden = Boolean(chosen);
            if (chosen) {
                detail.show(describe(chosen));
                window.scrollTo(0, 0);
                detail.querySelector(".chosen").focus({preventScroll: true});
                list.mark(previous = chosen);
                return;
            }
            detail.show(wanted !== null &&
                note(skopa.report.name(wanted), " is not among the functions in this page."));
            const marked = previous && list.querySelector(".marked a");
            if (marked) {
                marked.focus();
            }
        };
    };

    skopa.section({
        id: "functions", title: "Functions", order: 30, draw,
        present: () => skopa.rows("totals")[0].samples > 0,
    });
}
