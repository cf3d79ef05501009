// Runs in the page, for ./benchmark. A time is from the event until the next frame has been drawn.
/* eslint-env browser */
(async () => {
    const lines = [`load: ${Math.round(performance.now())} ms`];
    const one = (selector) => document.querySelector(selector);
    const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));

    /** `undo` is not timed. */
    const measure = async (name, count, act, undo = () => {}) => {
        const times = [];
        for (let i = 0; i < count; i++) {
            const start = performance.now();
            await act(i);
            await frame();
            times.push(Math.round(performance.now() - start));
            undo();
            await frame();
        }
        times.sort((first, second) => first - second);
        lines.push(`${name}: median ${times[count >> 1]} ms, most ${times[count - 1]} ms`);
    };

    const press = (key) =>
        one(".flame").dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));

    /** Into one of the widest boxes, which hold the most. */
    const zoom = (i) => {
        const {left, top, width} = one(".flame canvas").getBoundingClientRect();
        one(".flame").dispatchEvent(new MouseEvent("click",
            {clientX: left + width * (i + 0.5) / 100, clientY: top + 30 + 20 * (i % 2)}));
        if (!location.hash.includes("zoom=")) {
            throw new Error("the click zoomed into nothing");
        }
    };

    const search = (text) => {
        one(".flame-toolbar input").value = text;
        one(".flame-toolbar input").dispatchEvent(new Event("input"));
    };

    await measure("first picture", 1, () => new Promise((done) => {
        window.addEventListener("hashchange", done, {once: true});
        location.hash = "#flame";
    }));
    await measure("zoom", 21, zoom, () => press("Escape"));
    await measure("search", 9, (i) => search(`step_${i + 1}`), () => search(""));
    await measure("invert", 5, () => press("i"), () => press("i"));
    press("i");
    await measure("zoom, inverted", 21, zoom, () => press("Escape"));
    return [...lines, one(".flame-notes").textContent || "nothing is pruned"].join("\n");
})();
