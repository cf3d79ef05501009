// The section with the flame graph: its controls, its keys, and its state, which is all in the
// address: activity, thread, inverted, widths, search, and zoom as a path of functions' numbers.
// A page with the table flame_changes has a differential graph.
"use strict";
{
    const {make, format, flameTree, flameWords} = skopa;

    const KEYS = "Click or Enter zooms in, Backspace out, and Esc all the way. Arrows move. " +
        "/ searches, and Enter there steps through the matches.";

    const fill = (element, ...children) =>
        element.replaceChildren(...make("div", {}, children).childNodes);

    const pathOf = (box) => {
        const path = [];
        for (; box.parent; box = box.parent) {
            path.push(box.function.index);
        }
        return path.reverse().join(".");
    };

    /** As far along the path as this view goes. */
    const follow = (view, path) => {
        let box = view.root;
        for (const index of path ? path.split(".").map(Number) : []) {
            const child = view.children(box).find((each) => each.function.index === index);
            if (!child) {
                break;
            }
            box = child;
        }
        return box;
    };

    class Flame {
        constructor(element) {
            this.tree = flameTree.read();
            this.series = skopa.rows("flame_series");
            this.isDifferential = skopa.has("flame_changes");
            this.activities = ["cpu", "waiting"].filter((activity) => this.series.some((each) =>
                each.activity === activity && each.total_ns > 0));
            this.state = {};
            this.scene = {};
            this.graph = new skopa.FlameCanvas(flameTree.modules(this.tree), {
                "tabindex": 0, "role": "application", "aria-label": `Flame graph. ${KEYS}`,
                "onclick": (event) => this.zoomTo(this.graph.boxAt(event)),
                "onmousemove": (event) => this.hover(event),
                "onmouseleave": () => this.tip.hidden = true,
                "onwheel": () => this.tip.hidden = true,
                "onfocus": () => this.graph.paint(),
                "onblur": () => this.graph.paint(),
            });
            this.tip = make("div", {class: "flame-tip", hidden: true});
            this.details = make("div", {"class": "flame-details", "aria-live": "polite"});
            this.legend = make("div", {class: "flame-legend"});
            this.notes = make("div", {class: "flame-notes"});
            element.append(this.makeToolbar(), this.notes, this.details, this.graph.element,
                this.legend, make("p", {class: "flame-keys muted"}, KEYS), this.tip);
            element.addEventListener("keydown", (event) => this.onKey(event));
            document.addEventListener("themechange", () => element.hidden || this.showLegend());
        }

        makeToolbar() {
            /** Each button, and the test of whether it is pressed. */
            this.toggles = new Map();
            const toggle = (label, isOn, changes, title) => {
                const button = make("button",
                    {title, onclick: () => this.change({zoom: "", ...changes()})}, label);
                this.toggles.set(button, isOn);
                return button;
            };
            const pair = (key, ...options) => make("span", {class: "flame-pair"},
                options.map(([value, label]) => toggle(label, () => this[key] === value,
                    () => ({[key]: value, zoom: key === "widths" ? this.state.zoom : ""}))));
            this.invert = toggle("Inverted", () => this.scene.isInverted,
                () => ({inverted: this.scene.isInverted ? "" : "1"}),
                "Start from the functions where the time is spent, with their callers below (i)");
            this.threads = make("select", {"aria-label": "Thread",
                "onchange": () => this.change({thread: this.threads.value, zoom: ""})});
            this.input = make("input", {"type": "search", "aria-label": "Search for functions",
                "placeholder": "Search: text, \"whole name\" or /regex/", "spellcheck": "false",
                "oninput": () => this.change({search: this.input.value}, "replaceState")});
            this.matched = make("output", {class: "flame-matched"});
            this.reset = make("button", {onclick: () => this.zoomTo(this.scene.view.root)},
                "Reset zoom");
            return make("div", {class: "toolbar flame-toolbar"}, this.isDifferential ?
                pair("widths", ["new", "Widths of new"], ["base", "Widths of base"]) :
                [this.activities.length > 1 &&
                    pair("activity", ["cpu", "CPU"], ["waiting", "Waiting"]),
                this.threads, this.invert], this.reset, this.input, this.matched);
        }

        /** Unless the address says, the first that any thread has stacks for. */
        get activity() {
            return this.activities.find((each) => each === this.state.activity) ||
                this.series.find((each) => each.threads > 0).activity;
        }

        get widths() {
            return this.state.widths === "base" ? "base" : "new";
        }

        /** Sets the scene's view, and the words that go with it. */
        chooseView() {
            if (this.isDifferential) {
                const view = flameTree.differential(this.tree, `${this.widths}_share`);
                Object.assign(this.scene, {view, title: "All CPU time"});
                return;
            }
            const choices =
                flameWords.choices(this.series.filter((each) => each.activity === this.activity));
            const choice = choices.find((each) => each.value === this.state.thread) || choices[0];
            fill(this.threads, choices.map(({value, label}) => make("option", {value}, label)));
            this.threads.value = choice.value;
            this.threads.hidden = choices.length <= 2 && !choice.value;
            const isWaiting = this.activity === "waiting";
            const isInverted = this.state.inverted === "1";
            const chosen = this.series.map((each) =>
                each.activity === this.activity && choice.has(each));
            const hasRemainder = this.series.some((each, i) => chosen[i] && each.threads === 0);
            const time = `${isWaiting ? "waiting" : hasRemainder ? "CPU" : "sampled"} time`;
            Object.assign(this.scene, {view: flameTree.view(this.tree, chosen, isInverted),
                isWaiting, isInverted, whole: `${choice.whole} ${time}`,
                title: choice.value ? choice.name : `All ${time}`});
        }

        showNotes() {
            const {view} = this.scene;
            fill(this.notes, flameWords.notes((kind) => {
                const marks = flameTree.find(this.tree, (each) => each.kind === kind);
                return marks ? view.matched(view.root, marks) / view.root.total : 0;
            }));
        }

        showLegend() {
            fill(this.legend, flameWords.legend(this.graph.palette, this.graph.boxes()));
        }

        chooseSearch() {
            const text = this.state.search.trim();
            this.input.value = this.state.search;
            this.scene.search = this.complaint = null;
            try {
                this.scene.search = text ? flameTree.search(this.tree, text) : null;
                this.complaint = text && "No function matches";
            } catch (error) {
                this.complaint = error.message;
            }
        }

        showMatched() {
            const {view, zoom, search} = this.scene;
            const share = (box) => format(view.matched(box, search) / box.total, "share");
            const isFound = search && view.matched(view.root, search) > 0;
            fill(this.matched, !isFound ? this.complaint : ["Matched ",
                make("strong", {}, share(view.root)),
                zoom.parent && `, ${share(zoom)} of the zoom`]);
        }

        /** Redoes only what the new state changes. */
        show(parameters) {
            const before = this.state;
            this.state = {};
            for (const key of ["activity", "thread", "inverted", "widths", "search", "zoom"]) {
                this.state[key] = parameters.get(key) || "";
            }
            const differs = (...keys) => keys.some((key) => this.state[key] !== before[key]);
            if (differs("activity", "thread", "inverted", "widths")) {
                this.chooseView();
                this.showNotes();
            }
            if (differs("search")) {
                this.chooseSearch();
            }
            const zoom = follow(this.scene.view, this.state.zoom);
            const hasMoved = zoom !== this.scene.zoom;
            this.scene.zoom = zoom;
            this.toggles.forEach((isOn, button) => button.setAttribute("aria-pressed", isOn()));
            this.reset.disabled = !zoom.parent;
            this.tip.hidden = true;
            this.showMatched();
            if (hasMoved) {
                this.select(zoom);
            }
            this.graph.show(this.scene);
            this.showLegend();
            if (hasMoved) {
                this.graph.reveal(zoom, this.graph.rows.length - zoom.depth);
            }
        }

        /** Coming by a link, one wants to see what it searched for, however deep that is. */
        visit(parameters) {
            const isArriving = document.activeElement.matches("h1");
            this.show(parameters);
            if (isArriving) {
                this.graph.element.focus({preventScroll: true});
                this.moveTo(!this.state.zoom && this.matches()[0]);
            }
        }

        /** `how` is the method of `history` that records it. */
        change(changes, how = "pushState") {
            const given = Object.entries({...this.state, ...changes}).filter(([, value]) => value);
            this.show(new URLSearchParams(given));
            history[how](null, "", skopa.link("flame", given));
        }

        zoomTo(box) {
            if (box && box !== this.scene.zoom) {
                this.change({zoom: pathOf(box)});
                this.graph.element.focus({preventScroll: true});
            }
        }

        select(box) {
            const {function: name, module, kind} = box.function || {};
            const href = kind === "code" && !this.scene.isWaiting && !this.isDifferential &&
                skopa.hasSection("functions") &&
                skopa.link("functions", {function: name, ...(module && {module})});
            this.graph.cursor = box;
            fill(this.details, flameWords.describe(box, this.scene),
                href && make("a", {href}, "Callers and callees"));
        }

        moveTo(box) {
            if (box) {
                this.select(box);
                this.graph.reveal(box, 2);
            }
        }

        /** The cursor's sibling, however narrow, or else the next box in its row. */
        beside(step) {
            const {cursor} = this.graph;
            if (cursor.depth <= this.scene.zoom.depth) {
                return null;
            }
            const siblings = this.scene.view.children(cursor.parent);
            const beyond = this.graph.boxes(cursor.depth)
                .filter((box) => (box.start - cursor.start) * step > 0);
            return siblings[siblings.indexOf(cursor) + step] ||
                beyond[step > 0 ? 0 : beyond.length - 1];
        }

        below() {
            const {cursor} = this.graph;
            const child = cursor.depth < this.scene.zoom.depth ?
                this.graph.boxes(cursor.depth + 1)[0] : this.scene.view.children(cursor)[0];
            return this.graph.boxes(cursor.depth).includes(cursor) && child;
        }

        /** Those that show, the widest first. */
        matches() {
            const {search} = this.scene;
            return this.graph.boxes()
                .filter((box) => search && box.function && search.functions[box.function.index])
                .sort((one, other) => other.total - one.total);
        }

        nextMatch() {
            const matches = this.matches();
            return matches[(matches.indexOf(this.graph.cursor) + 1) % matches.length];
        }

        actionFor({key, target}) {
            if (target === this.input) {
                return key === "Enter" && (() => this.moveTo(this.nextMatch()));
            }
            const anywhere = {
                Escape: () => this.zoomTo(this.scene.view.root),
                Backspace: () => this.zoomTo(this.scene.zoom.parent),
                i: () => this.isDifferential || this.invert.click(),
            };
            const inGraph = {
                ArrowUp: () => this.moveTo(this.graph.cursor.parent),
                ArrowDown: () => this.moveTo(this.below()),
                ArrowLeft: () => this.moveTo(this.beside(-1)),
                ArrowRight: () => this.moveTo(this.beside(1)),
                Enter: () => this.zoomTo(this.graph.cursor),
            };
            return target !== this.threads &&
                (anywhere[key] || (target === this.graph.element && inGraph[key]));
        }

        onKey(event) {
            const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey;
            const action = isPlain && this.actionFor(event);
            if (action) {
                event.preventDefault();
                action();
            }
        }

        hover(event) {
            const box = this.graph.boxAt(event);
            this.tip.hidden = !box;
            this.graph.element.classList.toggle("pointing", Boolean(box));
            if (box) {
                fill(this.tip, flameWords.describe(box, this.scene));
                const {clientWidth, clientHeight} = document.documentElement;
                const {offsetWidth: width, offsetHeight: height} = this.tip;
                const fitsBelow = event.clientY + 20 + height < clientHeight;
                this.tip.style.left =
                    `${Math.max(Math.min(event.clientX + 12, clientWidth - width - 8), 0)}px`;
                this.tip.style.top = `${event.clientY + (fitsBelow ? 20 : -height - 12)}px`;
            }
        }
    }

    skopa.section({
        id: "flame",
        title: "Flame graph",
        order: 20,
        // Remainders alone are no picture.
        present: () => skopa.rows("flame_functions").some((each) => each.kind !== "remainder"),
        draw: (element) => {
            const flame = new Flame(element);
            return (parameters) => flame.visit(parameters);
        },
    });
}
