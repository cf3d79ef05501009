// What a flame graph says in words: about a box, its threads, its colours, and what it lacks.
"use strict";
{
    const {make, format} = skopa;

    const MEANINGS = new Map([
        ["[kernel]", "Time in the kernel, where an ordinary user's samples cannot fall."],
        ["[unsampled]", "CPU time that no sample stands for."],
        ["[unseen]", "Waiting that no recorded wait stands for."],
        ["[no stack]", "Time that was recorded without a stack."],
        ["[cut]", "Stands for the missing outer part of these stacks."],
        ["[pruned]", "Stands for light frames that were left out to keep this page small."],
    ]);

    const share = (value) => format(value, "share");
    const counted = (count, noun) => `${format(count, "count")} ${noun}${count === 1 ? "" : "s"}`;

    const describeChange = ({base_share: base, new_share: now, beyond_noise: isBeyondNoise}) => {
        const points = `${now < base ? "−" : "+"}${Math.abs((now - base) * 100).toFixed(1)} points`;
        const tone = !isBeyondNoise ? "muted" : now > base ? "bad" : "good";
        return [`${share(base)} → ${share(now)} of the CPU time, `,
            make("strong", {class: tone}, points), isBeyondNoise ? "" : ", within the noise"];
    };

    const describeTime = (box, {view, whole, isInverted, isWaiting}) => {
        const self = view.children(box).reduce((rest, child) => rest - child.total, box.total);
        const hasSelf = !isInverted && box.function?.kind === "code" && self > 0;
        return [make("strong", {}, share(box.total / view.root.total)),
            ` of ${whole}, ${format(box.total, "ns")}`,
            box.count > 0 && `, ${counted(box.count, isWaiting ? "wait" : "sample")}`,
            hasSelf && `; self ${share(self / view.root.total)}`];
    };

    /** Its module, or what it means. */
    const remarkOn = (each) => each && (each.kind === "code" ? each.module :
        each.kind === "reason" ? "What the thread waited for." : MEANINGS.get(each.function));

    /** A box's name, and its figures. `scene` is flame.js's. */
    const describe = (box, scene) => [
        make("div", {class: "name"}, box.function ? box.function.function : scene.title),
        make("div", {class: "figures"},
            !box.change ? describeTime(box, scene) : box.parent ? describeChange(box.change) :
                "Colours compare shares of it. What is gone shows with the widths of base.",
            remarkOn(box.function) && make("span", {class: "muted"},
                " · ", remarkOn(box.function))),
    ];

    /**
     * The choices of the menu of threads, given one activity's series.
     * @returns {{value: string, label: string, whole: string, has: function(Object): boolean}[]}
     */
    const choices = (series) => {
        const choice = (value, name, whole, has) => {
            const ns = series.filter(has).reduce((sum, each) => sum + Number(each.total_ns), 0);
            return {value, name, whole, has, label: `${name}, ${format(ns, "ns")}`};
        };
        const threads = series.filter((each) => each.threads === 1);
        const rest = series.find((each) => each.threads > 1);
        // A process's time is known only when all of its threads are told apart.
        const processes = new Map(rest ? [] : threads.map((each) => [each.pid, each.process]));
        const isOfSeveral = processes.size > 1 && processes.size < threads.length;
        const names = new Map(threads.map((each) => [each.tid, each.name]));
        return [
            choice("", "All threads", "the", () => true),
            ...(isOfSeveral ? [...processes] : []).map(([pid, name]) => choice(`p${pid}`,
                `Process ${name ?? ""} ${pid}`, "this process's", (each) => each.pid === pid)),
            ...[...names].map(([tid, name]) => choice(String(tid), `${name ?? "Thread"} ${tid}`,
                "this thread's", (each) => each.tid === tid)),
            ...(rest ? [choice("rest", `${format(rest.threads, "count")} lighter threads`,
                "these threads'", (each) => each === rest)] : []),
        ];
    };

    const swatch = (colour, label) => {
        const patch = make("i");
        patch.style.background = colour;
        return make("span", {}, patch, label);
    };

    /** For the boxes that show. */
    const legend = (palette, boxes) => {
        if (boxes[0].change) {
            return [swatch(palette.ofChange({base_share: 2, new_share: 3}), "a larger share"),
                swatch(palette.ofChange({base_share: 3, new_share: 2}), "a smaller share"),
                swatch(palette.plain, "within the noise")];
        }
        const shown = new Set(boxes.filter((box) => box.function?.kind === "code")
            .map((box) => box.function.module));
        const coloured = palette.coloured.filter((module) => shown.has(module));
        return [coloured.map((module) => swatch(palette.ofModule(module), module ?? "no module")),
            shown.size > coloured.length && swatch(palette.ofModule(""), "other modules")];
    };

    /** `shareUnder` gives the share of the time whose stacks have a function of that kind. */
    const notes = (shareUnder) => {
        const [pruning] = skopa.rows("flame_pruning");
        const cut = shareUnder("cut");
        return [
            cut > 0 && make("p", {}, `${share(cut)} of this time has stacks whose outer part is ` +
                "missing. They hang from [cut], and not from their real callers."),
            pruning && make("p", {}, "This profile is too large to draw whole. Calls with under " +
                `${Number((pruning.least_share * 100).toPrecision(2))}% of the time are merged ` +
                `into [pruned], which is in the stacks of ${share(shareUnder("pruned"))} of this ` +
                "time. A search does not see them; the tables count them."),
        ];
    };

    skopa.flameWords = {describe, choices, legend, notes};
}
