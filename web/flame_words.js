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
        // Two ranks of a job may have one pid or tid.
        const isJob = threads.some((each) => each.rank !== null);
        const keyOf = (each, column) => isJob ? `${each.rank}-${each[column]}` : `${each[column]}`;
        const owner = (each) => isJob ? ` of rank ${each.rank}` : "";
        const groups = (column) => [...new Map(threads.map((each) => [keyOf(each, column), each]))];
        const within = (column, key) => (each) => each.threads === 1 && keyOf(each, column) === key;
        // The time of a rank or a process is known only when all of its threads are told apart.
        const ranks = isJob && !rest ? groups("rank").sort((a, b) => a[1].rank - b[1].rank) : [];
        const processes = rest ? [] : groups("pid");
        const isOfSeveral =
            processes.length > Math.max(1, ranks.length) && processes.length < threads.length;
        return [
            choice("", "All threads", "the", () => true),
            ...ranks.map(([key, {rank}]) =>
                choice(`r${rank}`, `Rank ${rank}`, "this rank's", within("rank", key))),
            ...(isOfSeveral ? processes : []).map(([key, each]) => choice(`p${key}`,
                `Process ${each.process ?? ""} ${each.pid}${owner(each)}`, "this process's",
                within("pid", key))),
            ...(ranks.length === threads.length ? [] : groups("tid")).map(([key, each]) =>
                choice(key, `${each.name ?? "Thread"} ${each.tid}${owner(each)}`, "this thread's",
                    within("tid", key))),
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
