// usage: node open.js LINK ROW
//
// Opens the link that `skopa view --ui` printed, waits for the Perfetto UI to show a row whose name
// contains ROW, and prints the page's text. The browser can reach that one server and no other.
"use strict";

const {setTimeout: sleep} = require("timers/promises");
const {Browser} = require("../rigs/browser/browser");

const LOAD_SECONDS = 150;
const ROWS = "[...document.querySelectorAll('.track-group-panel h1')]" +
    ".map((row) => row.innerText).join('\\n')";

async function main([link, row]) {
    const browser = new Browser("http://no-proxy.invalid", new URL(link).host);
    try {
        await browser.open(link, 800, 600, "");
        const deadline = Date.now() + 1000 * LOAD_SECONDS;
        while (Date.now() < deadline && !String(await browser.evaluate(ROWS)).includes(row)) {
            await sleep(200);
        }
        console.log(await browser.evaluate("document.body.innerText"));
    } finally {
        await browser.close();
    }
}

main(process.argv.slice(2)).catch((error) => {
    console.error(`open.js: ${error.message}`);
    process.exitCode = 1;
});
