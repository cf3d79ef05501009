// usage: node query.js TRACE SQL...
//
// Loads a trace in Perfetto's trace processor, which `install` put beside this file. Prints each
// query's rows as the sqlite3 shell does, and then a line that holds a form feed.
"use strict";

const path = require("path");
const {Engine} = require("./processor");

async function main([trace, ...queries]) {
    if (queries.length === 0) {
        throw new Error("usage: node query.js TRACE SQL...");
    }
    const engine = await Engine.start(path.join(__dirname, "engine"));
    engine.load(trace);
    for (const sql of queries) {
        const lines = engine.query(sql).map((row) => `${row.join("|")}\n`);
        process.stdout.write(`${lines.join("")}\f\n`);
    }
}

main(process.argv.slice(2)).catch((error) => {
    console.error(`query.js: ${error.message}`);
    process.exitCode = 1;
});
