// What every script of a page may use: its tables, numbers as people read them, and elements made
// from text. The scripts share the one global `skopa`; each keeps the rest of its names in a block.
// They run before the tables have been read, so they ask for those only when they draw.
//
// The page's policy forbids style attributes: use classes, or set members of `element.style`.
"use strict";
{
    /**
     * @typedef {{name: string, isText: boolean, unit: string}} Column
     * @typedef {{name: string, columns: Column[], rows: Object[], leftOut: number}} Table
     * A row has a member for each column: text, a number, or null for what is missing.
     */

    // eslint-disable-next-line no-control-regex
    const INVISIBLE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;

    /** Spells out what would vanish, or would reorder the text around it. */
    const reveal = (text) => text.replace(INVISIBLE,
        (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);

    let texts = null;
    let stored = null;
    const decoded = new Map();
    const abridgements = new Map();

    /** A long C++ name from a table, without its parameters and inner template arguments. */
    const abridge = (name) => abridgements.get(name) || name;

    /** A row inherits nothing, so that a column may have any name. */
    const NOTHING = Object.create(null);

    const load = () => {
        texts = JSON.parse(document.getElementById("texts").textContent).map((entry) => {
            const [text, abridged] = [entry].flat().map(reveal);
            if (abridged) {
                abridgements.set(text, abridged);
            }
            return text;
        });
        stored = new Map([...document.querySelectorAll("script.table")]
            .map((element) => JSON.parse(element.textContent))
            .map((each) => [each.name, each]));
    };

    const decode = ({name, columns, rows, leftOut}) => {
        const described = columns.map(([column, isText, unit]) => ({name: column, isText, unit}));
        const toObject = (cells) => {
            const row = Object.create(NOTHING);
            described.forEach((column, i) => {
                row[column.name] = column.isText && cells[i] !== null ? texts[cells[i]] : cells[i];
            });
            return row;
        };
        return {name, columns: described, rows: rows.map(toObject), leftOut};
    };

    /** @returns {string[]} The names of the page's tables, in the order written. */
    const tableNames = () => {
        if (!stored) {
            load();
        }
        return [...stored.keys()];
    };

    /** Whether the page has that table, with rows. It is cheap for a large one too. */
    const has = (name) => tableNames().includes(name) && stored.get(name).rows.length > 0;

    /** @returns {Table} An empty one, if the page has none of that name. */
    const table = (name) => {
        if (!tableNames().includes(name)) {
            return {name, columns: [], rows: [], leftOut: 0};
        }
        if (!decoded.has(name)) {
            decoded.set(name, decode(stored.get(name)));
        }
        return decoded.get(name);
    };

    /** Three significant digits, in the largest of `units` that leaves a whole part. */
    const scaled = (value, step, units) => {
        let unit = 0;
        for (; unit + 1 < units.length && Math.abs(value) >= step - 0.5; unit++) {
            value /= step;
        }
        const decimals = Math.abs(value) < 9.995 ? 2 : Math.abs(value) < 99.95 ? 1 : 0;
        return `${value.toFixed(unit > 0 ? decimals : 0)} ${units[unit]}`;
    };

    /** Only nothing reads 0.0%, and only all reads 100.0%. */
    const share = (value) => value > 0 && value < 0.0005 ? "<0.1%" :
        `${(value > 0.999 && value < 1 ? 99.9 : value * 100).toFixed(1)}%`;

    const size = (value) => scaled(value, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
    const grouped = new Intl.NumberFormat("en-US", {maximumFractionDigits: 0});
    const rounded = (value) =>
        Math.abs(value) >= 1000 ? grouped.format(value) : String(Number(value.toPrecision(4)));

    const SPELLINGS = new Map([
        ["ns", (value) => scaled(value, 1000, ["ns", "µs", "ms", "s"])],
        ["bytes", size],
        ["bytes/s", (value) => `${size(value)}/s`],
        ["share", share],
        ["%", (value) => share(value / 100)],
        ["count", rounded],
    ]);

    /** A cell as `skopa report` spells it. An integer with no unit is an id, and stays as it is. */
    const format = (value, unit) => {
        if (value === null || value === undefined) {
            return "–";
        }
        if (SPELLINGS.has(unit)) {
            return SPELLINGS.get(unit)(Number(value));
        }
        return typeof value === "string" || Number.isInteger(value) ? String(value) :
            rounded(value);
    };

    /**
     * make("a", {class: "name", href, onclick}, "text", element, [more, null])
     * Children that are not elements become text, never markup. null, undefined and false are
     * skipped, among both attributes and children.
     */
    const make = (tag, attributes = {}, ...children) => {
        const isGiven = (value) => value !== null && value !== undefined && value !== false;
        const element = document.createElement(tag);
        for (const [name, value] of Object.entries(attributes)) {
            if (typeof value === "function") {
                element.addEventListener(name.slice("on".length), value);
            } else if (isGiven(value)) {
                element.setAttribute(name, value === true ? "" : value);
            }
        }
        children.flat(Infinity).filter(isGiven).forEach((child) => element.append(child));
        return element;
    };

    const rows = (name) => table(name).rows;

    window.skopa = {tableNames, has, table, rows, abridge, format, make};
}
