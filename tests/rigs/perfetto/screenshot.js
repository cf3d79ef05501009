// usage: node screenshot.js TRACE OUT.png [ACTION]...
//
// Opens a trace in Perfetto's UI, which `install` put beside this file, with the chromium on PATH.
// Saves a picture, and prints the names of the rows in view. An ACTION is X,Y to click there,
// X,Y,X,Y to drag, or else the start of a row's name, to click on that.
//
// The UI is served on the loopback. That server is also the browser's proxy, and refuses whatever
// is meant for another, so nothing leaves the machine.
"use strict";

const {once} = require("events");
const fs = require("fs");
const http = require("http");
const path = require("path");
const {setTimeout: sleep} = require("timers/promises");
const {Browser} = require("../browser/browser");

const WIDTH = 1500;
const HEIGHT = 1100;
const LOAD_SECONDS = 300;
// The UI draws as its queries return, and gives no sign that the last one has.
const SETTLE_MILLISECONDS = 2500;
const ROWS = "[...document.querySelectorAll('.track-group-panel h1, .track-shell h1')]";
const TYPES = {
    ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm",
};

// This build of the UI asks its server for two descriptions, and then for "/localtrace".
function respond(trace, origin, request, response) {
    const url = new URL(request.url, origin);
    const file = url.pathname === "/localtrace" ? trace :
        path.join(__dirname, "ui", url.pathname === "/" ? "index.html" : url.pathname);
    if (url.origin !== origin) {
        request.destroy();
    } else if (["/vizviewer_info", "/file_info"].includes(url.pathname)) {
        response.end("{}");
    } else if (fs.existsSync(file) && fs.statSync(file).isFile()) {
        response.setHeader("content-type", TYPES[path.extname(file)] || "application/octet-stream");
        response.end(fs.readFileSync(file));
    } else {
        response.writeHead(404).end();
    }
}

async function awaitRows(browser) {
    for (let waited = 0; !await browser.evaluate(`${ROWS}.length`); waited++) {
        if (waited === LOAD_SECONDS) {
            throw new Error(`the UI shows no row after ${LOAD_SECONDS} s`);
        }
        await sleep(1000);
    }
}

async function pointsOf(browser, action) {
    if (/^\d+,\d+(,\d+,\d+)?$/.test(action)) {
        const numbers = action.split(",").map(Number);
        return [numbers.slice(0, 2), numbers.slice(-2)];
    }
    const point = await browser.evaluate(`${ROWS}
        .filter((row) => row.innerText.startsWith(${JSON.stringify(action)}))
        .map((row) => row.getBoundingClientRect())
        .map((box) => [box.x + 5, box.y + 5])[0]`);
    if (!point) {
        throw new Error(`no row in view starts with "${action}"`);
    }
    return [point, point];
}

async function capture(browser, origin, actions) {
    await browser.open(origin, WIDTH, HEIGHT, "localStorage.setItem('cookieAck', 'true')");
    await awaitRows(browser);
    await sleep(SETTLE_MILLISECONDS);
    for (const action of actions) {
        await browser.drag(...await pointsOf(browser, action));
        await sleep(SETTLE_MILLISECONDS);
    }
    console.log(await browser.evaluate(`${ROWS}.map((row) => row.innerText).join("\\n")`));
    return browser.screenshot();
}

async function main([trace, picture, ...actions]) {
    if (!picture) {
        throw new Error("usage: node screenshot.js TRACE OUT.png [ACTION]...");
    }
    [trace, path.join(__dirname, "ui")].forEach((needed) => fs.accessSync(needed));
    const server = http.createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    const origin = `http://127.0.0.1:${server.address().port}`;
    server.on("request", (request, response) => respond(trace, origin, request, response));
    const browser = new Browser(origin);
    try {
        fs.writeFileSync(picture, await capture(browser, origin, actions));
    } finally {
        await browser.close();
        server.close();
    }
}

main(process.argv.slice(2)).catch((error) => {
    console.error(`screenshot.js: ${error.message}`);
    process.exitCode = 1;
});
