// The sections that show tables as they are: those of vendors' plugins, and the run's own.
"use strict";
{
    const {make, grid} = skopa;
    const {note, count, partIfAny} = skopa.report;

    const VENDOR = "vendor:";
    const SPELT_UNITS = ["", "ns", "bytes", "bytes/s", "share", "%", "count"];

    const vendorTables = () => skopa.tableNames().filter((name) => name.startsWith(VENDOR));

    /** Columns keep the names that SQL knows them by. */
    const vendorTable = (name) => {
        const table = skopa.table(name);
        const shown = name.slice(VENDOR.length);
        return [skopa.part(name, make("code", {}, shown)), grid(table, {
            columns: table.columns.map((column) => ({
                name: column.name,
                title: column.name + (SPELT_UNITS.includes(column.unit) ? "" : ` (${column.unit})`),
            })),
            limit: 15, search: table.rows.length > 15,
            rest: `For all, see the table ${shown} after: skopa export RUN -e csv,sqlite`,
        })];
    };

    skopa.section({
        id: "vendors", title: "Plugins' tables", order: 85,
        present: () => vendorTables().length > 0,
        draw: (element) => {
            const {leftOut} = skopa.table("vendors");
            element.append(
                note("What collectors recorded in schemas of their own, in the order written.",
                    leftOut > 0 && ` This page leaves out ${count(leftOut, "further table")}. ` +
                        "For all: skopa export RUN -e csv"),
                ...vendorTables().flatMap(vendorTable));
        },
    });

    const facts = (table) => grid({...table, rows: table.rows.filter((row) => row.value)}, {
        columns: ["key", {name: "value", isProse: true}], limit: 100,
    });

    const losses = (table) => grid(table, {
        columns: ["count", "source", "subject", {name: "reason", isProse: true}],
        rest: "For all: skopa export RUN -e csv",
    });

    const processes = (table) => grid(table, {
        columns: ["rank", "pid", "parent_pid", "name", {name: "command", isProse: true}],
        limit: 10, search: table.rows.length > 10, rest: "For all: skopa export RUN -e csv",
    });

    skopa.section({
        id: "run", title: "The run", order: 90,
        draw: (element) => element.append(
            ...partIfAny("losses", "Lost records", losses),
            ...partIfAny("processes", "Processes", processes),
            ...partIfAny("run", "Facts", facts)),
    });
}
