// The frame of a page: a list of its sections, of which one shows at a time, and the choice of
// light or dark. What shows is in the address, #section?key=value, so that links and Back work.
//
// `document` gets the event "themechange" when the colours change, for whatever paints a canvas.
"use strict";
{
    const {make} = skopa;

    /**
     * @typedef {Object} Section
     * @property {string} id
     * @property {string} title
     * @property {number} order Lower comes first; the first is what the page opens with.
     * @property {function(): boolean} [present] Whether there is anything to show.
     * @property {function(HTMLElement): (function(URLSearchParams)|undefined)} draw Fills the
     *     element, once, when it first shows. What it returns is called with the address's
     *     parameters, then and at every later visit.
     */
    const registered = [];
    let sections = [];
    let main = null;

    /** @param {Section} section */
    skopa.section = (section) => registered.push(section);

    skopa.hasSection = (id) => sections.some((section) => section.id === id);

    /** The address of a section, for `href` or `location.hash`. */
    skopa.link = (id, parameters = {}) => {
        const query = String(new URLSearchParams(parameters));
        return `#${id}${query && "?"}${query}`;
    };

    /** A heading within a section, which the parameter `at=name` leads to. */
    skopa.part = (name, ...title) => make("h2", {"data-part": name, tabindex: -1}, title);

    const show = () => {
        const [, id, query] = /^#?([^?]*)\??(.*)$/.exec(location.hash);
        const chosen = sections.find((section) => section.id === id) || sections[0];
        if (!chosen) {
            return;
        }
        const isArriving = !chosen.element || chosen.element.hidden;
        for (const section of sections) {
            section.anchor.setAttribute("aria-current", section === chosen ? "page" : "false");
            if (section.element) {
                section.element.hidden = section !== chosen;
            }
        }
        if (!chosen.element) {
            chosen.element = make("section", {"data-section": chosen.id},
                make("h1", {tabindex: -1}, chosen.title));
            main.append(chosen.element);
            chosen.visit = chosen.draw(chosen.element);
        }
        if (isArriving) {
            window.scrollTo(0, 0);
            chosen.element.firstChild.focus({preventScroll: true});
        }
        const parameters = new URLSearchParams(query);
        if (typeof chosen.visit === "function") {
            chosen.visit(parameters);
        }
        const part = [...chosen.element.querySelectorAll("[data-part]")]
            .find((element) => element.dataset.part === parameters.get("at"));
        if (part) {
            part.scrollIntoView();
            part.focus({preventScroll: true});
        }
    };

    const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
    const root = document.documentElement;

    const setTheme = (isDark) => {
        root.dataset.theme = isDark ? "dark" : "light";
        document.dispatchEvent(new Event("themechange"));
    };
    const switchTheme = () => setTheme(root.dataset.theme !== "dark");

    const onKey = (event) => {
        if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey ||
            event.target.matches("input, select, textarea")) {
            return;
        }
        const section = /^[1-9]$/.test(event.key) && sections[event.key - 1];
        const search = main.querySelector("section:not([hidden]) input[type=search]");
        if (section) {
            location.hash = skopa.link(section.id);
        } else if (event.key === "t") {
            switchTheme();
        } else if (event.key === "/" && search) {
            event.preventDefault();
            search.select();
        }
    };

    const start = () => {
        sections = registered.filter((section) => !section.present || section.present())
            .sort((one, other) => one.order - other.order);
        sections.forEach((section, i) => {
            section.anchor = make("a", {href: skopa.link(section.id)}, section.title,
                i < 9 && make("kbd", {"aria-hidden": "true"}, i + 1));
        });
        main = make("main");
        document.body.append(make("header", {},
            make("div", {class: "brand"}, "skopa"),
            make("div", {class: "subject", title: document.title}, document.title),
            make("nav", {"aria-label": "Sections"}, sections.map((section) => section.anchor)),
            make("button", {class: "theme", onclick: switchTheme}, "Light or dark",
                make("kbd", {"aria-hidden": "true"}, "t"))), main);
        window.addEventListener("hashchange", show);
        document.addEventListener("keydown", onKey);
        show();
    };

    setTheme(systemIsDark.matches);
    systemIsDark.addEventListener("change", () => setTheme(systemIsDark.matches));
    document.addEventListener("DOMContentLoaded", start);
}
