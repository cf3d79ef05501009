// One page of a headless Chromium, driven by the DevTools protocol over a pipe.
"use strict";

const {spawn} = require("child_process");
const {once} = require("events");
const fs = require("fs");
const os = require("os");
const path = require("path");

class Browser {
    // Every request goes to `proxy`, those for the loopback too, unless it is for the ADDRESS:PORT
    // `direct`.
    constructor(proxy, direct = "") {
        this.profile = fs.mkdtempSync(path.join(os.tmpdir(), "skopa-browser-"));
        this.child = spawn("chromium", [
            "--headless", "--remote-debugging-pipe", `--user-data-dir=${this.profile}`,
            `--proxy-server=${proxy}`, `--proxy-bypass-list=<-loopback>;${direct}`,
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--disable-background-networking", "--disable-component-update", "--disable-gpu",
            "--disable-dev-shm-usage", "--no-first-run",
            // Chromium refuses to start as root without it.
            ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
        ], {stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"]});
        this.ended = once(this.child, "close").catch(() => {});
        this.calls = [];
        this.session = undefined;
        this.onEvent = () => {};

        let unread = "";
        this.child.stdio[3].on("error", () => {});
        this.child.stdio[4].setEncoding("utf8").on("data", (text) => {
            const messages = (unread + text).split("\0");
            unread = messages.pop();
            messages.map((message) => JSON.parse(message))
                .forEach((message) => (this.calls[message.id] || this.onEvent)(message));
        });
    }

    async call(method, params = {}) {
        const id = this.calls.length;
        const replied = new Promise((resolve) => this.calls.push(resolve));
        const message = {id, method, params, sessionId: this.session};
        this.child.stdio[3].write(`${JSON.stringify(message)}\0`);
        const reply = await Promise.race([replied, this.ended.then(() => null)]);
        if (!reply) {
            throw new Error("chromium ended, or is not on PATH");
        }
        if (reply.error) {
            throw new Error(`${method}: ${reply.error.message}`);
        }
        return reply.result;
    }

    // `script` runs in the page before the page's own.
    async open(url, width, height, script) {
        const {targetId} = await this.call("Target.createTarget", {url: "about:blank"});
        const {sessionId} = await this.call("Target.attachToTarget", {targetId, flatten: true});
        this.session = sessionId;
        await this.call("Page.enable");
        await this.call("Emulation.setDeviceMetricsOverride",
            {width, height, deviceScaleFactor: 1, mobile: false});
        await this.call("Page.addScriptToEvaluateOnNewDocument", {source: script});
        await this.call("Page.navigate", {url});
    }

    async evaluate(expression) {
        const {result} = await this.call("Runtime.evaluate", {expression, returnByValue: true});
        return result.value;
    }

    // A click, where both points are the same.
    async drag(from, to) {
        const send = (type, [x, y], buttons) => this.call("Input.dispatchMouseEvent",
            {type, x, y, buttons, button: "left", clickCount: 1});
        await send("mouseMoved", from, 0);
        await send("mousePressed", from, 1);
        if (String(from) !== String(to)) {
            await send("mouseMoved", from.map((start, i) => (start + to[i]) / 2), 1);
            await send("mouseMoved", to, 1);
        }
        await send("mouseReleased", to, 0);
    }

    async screenshot() {
        const {data} = await this.call("Page.captureScreenshot");
        return Buffer.from(data, "base64");
    }

    async close() {
        this.child.kill();
        await this.ended;
        // Its helper processes may still write there, and rmSync's own retries see no new files.
        for (let attempts = 100; fs.existsSync(this.profile); attempts--) {
            try {
                fs.rmSync(this.profile, {recursive: true, force: true});
            } catch (error) {
                if (error.code !== "ENOTEMPTY" || attempts === 0) {
                    throw error;
                }
                await new Promise((resolve) => setTimeout(resolve, 100));
            }
        }
    }
}

module.exports = {Browser};
