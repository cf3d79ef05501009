// Perfetto's trace processor, unmodified. It is built for a browser's worker thread, so it is given
// the little that it uses of one. The numbers are those of trace_processor.proto.
"use strict";

const fs = require("fs");
const path = require("path");
const v8 = require("v8");
const {numberField, bytesField, Reader, Message} = require("./protobuf");

const STREAM_MESSAGE = 1;
const RPC = {
    sequence: 1, request: 2, fatalError: 5,
    traceData: 101, queryArguments: 103, appendResult: 201, queryResult: 203,
};
const METHOD = {append: 1, finalize: 2, query: 3};
const APPEND_ERROR = 2;
const QUERY_SQL = 1;
const RESULT = {columnName: 1, error: 2, batch: 3};
const BATCH = {types: 1, integers: 2, reals: 3, blobs: 4, texts: 5};
const CELL = {null: 1, integer: 2, real: 3, text: 4, blob: 5};

// Returns a function from the bytes of a request to those of its replies.
async function startWorker(folder) {
    // Optimising the engine would take longer than a test's queries do.
    v8.setFlagsFromString("--no-wasm-tier-up --no-wasm-dynamic-tiering");
    const wasm = fs.readFileSync(path.join(folder, "trace_processor.wasm"));
    const quiet = () => {};
    const scope = {
        self: {location: {href: "file:///"}},
        importScripts: quiet,
        XMLHttpRequest: class {
            open() {}
            send() {
                this.response = wasm;
            }
        },
        WorkerGlobalScope: class {},
        console: {log: quiet, warn: quiet, error: quiet},
        process: undefined,
    };
    const source = fs.readFileSync(path.join(folder, "engine_bundle.js"), "utf8");
    new Function(...Object.keys(scope), source)(...Object.values(scope));
    await new Promise((resolve) => setTimeout(resolve));

    const replies = [];
    const port = {postMessage: (bytes) => replies.push(Buffer.from(bytes))};
    scope.self.onmessage({data: port});
    return (request) => {
        port.onmessage({data: request});
        return Buffer.concat(replies.splice(0));
    };
}

function cellsOf(batch) {
    const integers = new Reader(batch.bytes(BATCH.integers));
    const reals = new Reader(batch.bytes(BATCH.reals));
    const texts = batch.bytes(BATCH.texts).toString().split("\0").values();
    const blobs = batch.all(BATCH.blobs).values();
    const next = {
        [CELL.null]: () => null,
        [CELL.integer]: () => BigInt.asIntN(64, integers.varint()),
        [CELL.real]: () => reals.take(8).readDoubleLE(),
        [CELL.text]: () => texts.next().value,
        [CELL.blob]: () => blobs.next().value,
    };
    return Array.from(batch.bytes(BATCH.types), (type) => next[type]());
}

function throwIfAny(error) {
    if (error.length > 0) {
        throw new Error(error.toString());
    }
}

class Engine {
    static async start(folder) {
        return new Engine(await startWorker(folder));
    }

    constructor(send) {
        this.send = send;
        this.sequence = 0;
    }

    call(method, ...fields) {
        const request = bytesField(STREAM_MESSAGE, numberField(RPC.sequence, this.sequence++),
            numberField(RPC.request, method), ...fields);
        const replies = new Message(this.send(request)).messages(STREAM_MESSAGE);
        for (const reply of replies) {
            throwIfAny(reply.bytes(RPC.fatalError));
            throwIfAny(new Message(reply.bytes(RPC.appendResult)).bytes(APPEND_ERROR));
        }
        return replies;
    }

    load(file) {
        const trace = fs.readFileSync(file);
        for (const reader = new Reader(trace); !reader.done;) {
            this.call(METHOD.append, bytesField(RPC.traceData, reader.take(1 << 20)));
        }
        this.call(METHOD.finalize);
    }

    // Returns the rows, each an array of cells.
    query(sql) {
        const request = bytesField(RPC.queryArguments, bytesField(QUERY_SQL, Buffer.from(sql)));
        const results = this.call(METHOD.query, request)
            .flatMap((reply) => reply.messages(RPC.queryResult));
        results.forEach((result) => throwIfAny(result.bytes(RESULT.error)));
        const width = results[0].all(RESULT.columnName).length;
        const cells = results.flatMap((result) => result.messages(RESULT.batch).flatMap(cellsOf));
        const rows = [];
        for (let at = 0; at < cells.length; at += width) {
            rows.push(cells.slice(at, at + width));
        }
        return rows;
    }
}

module.exports = {Engine};
