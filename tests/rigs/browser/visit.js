// usage: node visit.js PAGE.html STEP...
//
// Uses a page as a person would, in the chromium on PATH with no network. A STEP is one of
//   click SELECTOR [:: TEXT]   with the mouse, on the first visible match [that contains TEXT]
//   click SELECTOR @ X%,Y      so far across it, and Y pixels down
//   click X,Y                  there; `hover` takes the same and only moves the mouse
//   key NAME                   Enter, Tab, Escape, ArrowDown, or a character
//   type TEXT
//   open PAGE.html[#ADDRESS]
//   size WIDTH,HEIGHT
//   scheme light|dark          what the system prefers
//   shot OUT.png               of the whole page
//   text SELECTOR              prints the text of each visible match, a line each
//   eval EXPRESSION            prints its value, awaited
// What a step prints ends with a form feed and a newline. It fails if the page throws, logs an
// error, breaks its policy or asks for anything but itself.
"use strict";

const fs = require("fs");
const path = require("path");
const {pathToFileURL} = require("url");
const {Browser} = require("./browser");

const KEY_CODES = {
    Backspace: 8, Tab: 9, Enter: 13, Escape: 27, End: 35, Home: 36,
    ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40,
};
const SETTLE = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))";

const visible = (selector) => `[...document.querySelectorAll(${JSON.stringify(selector)})]
    .filter((element) => element.checkVisibility())`;

class Visit {
    constructor() {
        // No name resolves, so a request finds no proxy and goes nowhere.
        this.browser = new Browser("http://no-proxy.invalid");
        this.faults = [];
        this.loaded = () => {};
        this.browser.onEvent = ({method, params}) => {
            if (method === "Page.loadEventFired") {
                this.loaded();
            } else if (method === "Runtime.exceptionThrown") {
                this.faults.push(params.exceptionDetails.exception.description);
            } else if (method === "Log.entryAdded" && params.entry.level === "error") {
                this.faults.push(params.entry.text);
            } else if (method === "Network.requestWillBeSent" && params.type !== "Document") {
                this.faults.push(`the page asked for ${params.request.url}`);
            }
        };
    }

    async start() {
        await this.browser.open("about:blank", 1400, 900, "");
        await this.browser.call("Emulation.setScrollbarsHidden", {hidden: true});
        for (const domain of ["Runtime", "Log", "Network"]) {
            await this.browser.call(`${domain}.enable`);
        }
    }

    async value(expression) {
        const {result, exceptionDetails} = await this.browser.call("Runtime.evaluate",
            {expression, returnByValue: true, awaitPromise: true});
        if (exceptionDetails) {
            throw new Error(result.description || exceptionDetails.text);
        }
        return result.value;
    }

    async point(target) {
        if (/^\d+,\d+$/.test(target)) {
            return target.split(",").map(Number);
        }
        const [, match, across, down] = /^(.*?)(?: @ (\d+)%,(\d+))?$/s.exec(target);
        const [selector, text = ""] = match.split(" :: ");
        const point = await this.value(`${visible(selector)}
            .filter((element) => element.textContent.includes(${JSON.stringify(text)}))
            .slice(0, 1).map((element) => {
                element.scrollIntoView({block: "nearest"});
                const box = element.getClientRects()[0];
                return ${Boolean(across)} ? [box.x + box.width * ${across} / 100, box.y + ${down}] :
                    [box.x + Math.min(box.width / 2, 20), box.y + box.height / 2];
            })[0]`);
        if (!point) {
            throw new Error("nothing visible matches");
        }
        return point;
    }

    async load(url) {
        const loaded = new Promise((resolve) => this.loaded = resolve);
        const {loaderId} = await this.browser.call("Page.navigate", {url});
        if (loaderId) {
            await Promise.race([loaded, this.browser.ended]);
        }
    }
}

const STEPS = {
    async open(visit, page) {
        const [, file, address] = /^([^#]*)(.*)$/.exec(page);
        fs.accessSync(file);
        await visit.load(pathToFileURL(path.resolve(file)) + address);
        await visit.value(`new Promise(function wait(done) {
            document.readyState === "complete" ? done() : setTimeout(wait, 10, done);
        })`);
    },
    async click(visit, target) {
        const point = await visit.point(target);
        await visit.browser.drag(point, point);
    },
    async hover(visit, target) {
        const [x, y] = await visit.point(target);
        await visit.browser.call("Input.dispatchMouseEvent", {type: "mouseMoved", x, y});
    },
    async key(visit, key) {
        const text = key === "Enter" ? "\r" : key.length === 1 ? key : undefined;
        const event = {key, windowsVirtualKeyCode: KEY_CODES[key]};
        await visit.browser.call("Input.dispatchKeyEvent", {type: "keyDown", text, ...event});
        await visit.browser.call("Input.dispatchKeyEvent", {type: "keyUp", ...event});
    },
    async type(visit, text) {
        await visit.browser.call("Input.insertText", {text});
    },
    async size(visit, both) {
        const [width, height] = both.split(",").map(Number);
        await visit.browser.call("Emulation.setDeviceMetricsOverride",
            {width, height, deviceScaleFactor: 1, mobile: false});
    },
    async scheme(visit, value) {
        // The page hears of it some frames later.
        await visit.value(`window.schemeChange = new Promise((done) => {
            window.schemeQuery = matchMedia("(prefers-color-scheme: ${value})");
            schemeQuery.matches ? done() : schemeQuery.onchange = () => done();
        }), 0`);
        await visit.browser.call("Emulation.setEmulatedMedia",
            {features: [{name: "prefers-color-scheme", value}]});
        await visit.value("schemeChange");
    },
    async shot(visit, picture) {
        const {data} = await visit.browser.call("Page.captureScreenshot",
            {captureBeyondViewport: true});
        fs.writeFileSync(picture, Buffer.from(data, "base64"));
    },
    text: (visit, selector) => visit.value(`${visible(selector)}
        .map((element) => element.innerText.replace(/\\s+/g, " ").trim()).join("\\n")`),
    eval: async (visit, expression) => String(await visit.value(expression)),
};

async function take(visit, step) {
    const [, verb, rest] = /^(\w*) ?(.*)$/s.exec(step);
    if (!STEPS[verb]) {
        throw new Error("no such step");
    }
    const printed = await STEPS[verb](visit, rest);
    if (printed === undefined) {
        await visit.value(SETTLE);
    } else {
        process.stdout.write(`${printed}\f\n`);
    }
    if (visit.faults.length > 0) {
        throw new Error(visit.faults.join("\n"));
    }
}

async function main([page, ...steps]) {
    if (!page) {
        throw new Error("usage: node visit.js PAGE.html STEP...");
    }
    const visit = new Visit();
    try {
        await visit.start();
        for (const step of [`open ${page}`, ...steps]) {
            await take(visit, step).catch((error) => {
                throw new Error(`${step}: ${error.message}`);
            });
        }
    } finally {
        await visit.browser.close();
    }
}

main(process.argv.slice(2)).catch((error) => {
    console.error(`visit.js: ${error.message}`);
    process.exitCode = 1;
});
