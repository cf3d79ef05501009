// The section of marked regions, with the functions inside the chosen one.
"use strict";
{
    const {make, format, grid} = skopa;
    const {note, name, subset, functionLink, columns, slot, rest} = skopa.report;

    const describe = (region) => {
        const table = subset("region_functions",
            (row) => row.region === region.name && row.category === region.category);
        return [
            make("h2", {}, "Inside ", name(region.name || "")),
            table.rows.length > 0 && grid(table, {
                columns: [columns.share("share", "Share", "Of what was sampled in the region"),
                    {name: "self_ns", title: "CPU time"}, columns.name("function"), "module",
                    "samples"],
                sort: "share", link: (row) => functionLink(row.function, row.module),
            }),
            !region.hottest_function ? note("No sample is known to fall inside it.") :
                skopa.table("region_functions").leftOut > 0 && note("This page has only the " +
                    `top regions' hottest functions. ${rest("region-functions")}`),
        ];
    };

    const draw = (element) => {
        const table = skopa.table("region_totals");
        const list = grid(table, {
            columns: [
                {name: "total_ns", bar: Math.max(...table.rows.map((row) => row.total_ns))},
                {name: "self_ns", help: "Without the regions inside it"},
                {name: "name", title: "Region", wide: true},
                {name: "category", isWanted: (row) => row.category && row.category !== "skopa"},
                "count", "min_ns",
                {name: "median_ns", draw: (row) =>
                    (row.median_status === "estimated" ? "~" : "") + format(row.median_ns, "ns")},
                "max_ns", {name: "open", title: "Never ended", isWanted: (row) => row.open > 0},
                columns.function("hottest_function", "Hottest function"),
            ],
            limit: 12, search: table.rows.length > 12, rest: rest("regions"),
            link: (row) => skopa.link("regions", {region: table.rows.indexOf(row)}),
        });
        const detail = slot();
        element.append(note("The regions' times are wall time, and the functions' are CPU time."),
            list, detail);
        return (parameters) => {
            const region = table.rows[Number(parameters.get("region"))] || table.rows[0];
            list.mark(region);
            detail.show(describe(region));
        };
    };

    skopa.section({
        id: "regions", title: "Regions", order: 80, draw, present: () => skopa.has("region_totals"),
    });
}
