// A table on the screen: sorted by a click on a heading, filtered, and shown a page at a time.
"use strict";
{
    const {make, format} = skopa;

    /**
     * @typedef {Object} GridColumn What is not given comes from the table's column of that name.
     * @property {string} name The member of a row that it shows, and sorts by.
     * @property {string} [title]
     * @property {string} [help]
     * @property {string} [unit]
     * @property {boolean} [isText]
     * @property {boolean} [wide] It takes the spare width, and is cut when there is none.
     * @property {boolean} [isName] Of a function or kernel: a long one is abridged.
     * @property {boolean} [isProse] It takes the spare width, and wraps.
     * @property {number} [bar] The value that fills a bar beside the number.
     * @property {function(Object): (Node|string)} [draw] Makes the cell's content from its row.
     * @property {function(Object): boolean} [isWanted] The column shows if this holds of any row.
     *
     * @typedef {Object} GridOptions
     * @property {(GridColumn|string)[]} [columns] Else all. One with no value in it is left out.
     * @property {string} [sort] The column that the rows come sorted by.
     * @property {number} [limit] How many rows show at first.
     * @property {boolean} [search] Whether there is a box to filter by the columns of text.
     * @property {function(Object): string} [link] The address that a click on a row leads to.
     * @property {function(Object): string} [rowClass]
     * @property {string} [rest] Where to find the rows that the page does not hold.
     */

    const titleOf = (name) => name.replace(/_ns$/, "").replace(/_/g, " ")
        .replace(/\b(cpu|gpu|pid|tid)(?=s?\b)/g, (word) => word.toUpperCase())
        .replace(/^./, (letter) => letter.toUpperCase());

    const describe = (table, wanted) => (wanted || table.columns)
        .map((column) => typeof column === "string" ? {name: column} : column)
        .map((column) => ({
            title: titleOf(column.name),
            ...table.columns.find(({name}) => name === column.name),
            ...column,
        }))
        .filter(({name, isWanted}) => table.rows.some(isWanted ||
            ((row) => row[name] !== null && name in row)));

    /** A bar filled to `part`, from 0 to 1. */
    skopa.bar = (part) => {
        const fill = make("i");
        fill.style.width = `${Math.min(Math.max(part, 0), 1) * 100}%`;
        return make("span", {class: "bar", "aria-hidden": "true"}, fill);
    };

    /** In a narrow cell, the words that tell a name from its namesakes go below it. */
    const drawName = (name) => {
        const abridged = skopa.abridge(name) || "";
        const [, stem, words] = abridged !== name && /^(.*) (\[[^[]*\])$/s.exec(abridged) || [];
        return !words ? abridged : make("span", {class: "namesake"},
            [stem, words].map((text) => make("span", {}, text)));
    };

    const drawCell = (column, row, href) => {
        const value = row[column.name];
        let content = column.draw ? column.draw(row) :
            column.isName ? drawName(value) :
                column.isText ? value || "" : format(value, column.unit);
        if (href) {
            content = make("a", {href}, content);
        }
        const kind = column.wide ? "wide" : column.isProse ? "prose" :
            column.isText ? "text" : "number";
        return make("td", {class: kind, title: column.isText && !column.isProse && value},
            kind === "text" ? make("div", {}, content) : content,
            column.bar > 0 && skopa.bar(value / column.bar));
    };

    /** What is missing comes last, in either direction. */
    const comparison = ({name, isText}, direction) => (one, other) => {
        const [a, b] = [one[name], other[name]];
        if (a === null || b === null) {
            return (a === null) - (b === null);
        }
        return direction * (isText ? (a > b) - (a < b) : a - b);
    };

    const moveFocus = (event) => {
        const row = event.target.closest("tr");
        const next = {ArrowDown: row.nextSibling, ArrowUp: row.previousSibling}[event.key];
        if (next && next.querySelector("a")) {
            event.preventDefault();
            next.querySelector("a").focus();
        }
    };

    class Grid {
        constructor(table, options) {
            this.table = table;
            this.options = options;
            this.columns = describe(table, options.columns);
            this.rows = [...table.rows];
            this.limit = options.limit || 25;
            this.words = [];
            this.marked = null;
            this.headings = this.columns.map((column) => make("th",
                {scope: "col", class: column.isText || column.wide ? "text" : "number"},
                column.title && make("button",
                    {title: column.help, onclick: () => this.sort(column)}, column.title)));
            this.body = make("tbody", {onkeydown: moveFocus});
            this.footer = make("div", {class: "rest", role: "status"});
            this.element = make("div", {class: "grid", "data-table": table.name},
                options.search && make("input", {
                    type: "search", placeholder: "Filter by name  ( / )", "aria-label": "Filter",
                    oninput: (event) => this.filter(event.target.value),
                }),
                make("div", {class: "scroller"}, make("table", {},
                    make("thead", {}, make("tr", {}, this.headings)), this.body)),
                this.footer);
            this.setOrder(this.columns.find(({name}) => name === options.sort), -1);
            this.draw();
        }

        setOrder(column, direction) {
            this.order = {column, direction};
            this.headings.forEach((heading, i) => heading.setAttribute("aria-sort",
                this.columns[i] !== column ? "none" : direction > 0 ? "ascending" : "descending"));
        }

        sort(column) {
            const first = column.isText ? 1 : -1;
            this.setOrder(column, this.order.column === column ? -this.order.direction : first);
            this.rows.sort(comparison(column, this.order.direction));
            this.draw();
        }

        filter(text) {
            this.words = text.toLowerCase().split(/\s+/).filter(Boolean);
            this.draw();
        }

        matches(row) {
            return this.words.every((word) => this.columns.some(({name, isText}) =>
                isText && row[name] !== null && row[name].toLowerCase().includes(word)));
        }

        mark(row) {
            this.marked = row;
            this.shown.forEach((each, i) =>
                this.body.children[i].classList.toggle("marked", each === row));
        }

        drawRow(row) {
            const {link, rowClass} = this.options;
            const href = link && link(row);
            const linked = this.columns.find((column) => column.wide) || this.columns[0];
            const onclick = (event) => {
                if (getSelection().isCollapsed && !event.target.closest("a")) {
                    location.hash = href;
                }
            };
            const classes = [href && "linked", rowClass && rowClass(row)].filter(Boolean);
            return make("tr", {class: classes.join(" "), onclick: href ? onclick : null},
                this.columns.map((column) => drawCell(column, row, column === linked && href)));
        }

        draw() {
            const matching = this.rows.filter((row) => this.matches(row));
            this.shown = matching.slice(0, this.limit);
            this.body.replaceChildren(...this.shown.map((row) => this.drawRow(row)));
            this.mark(this.marked);

            const hidden = matching.length - this.shown.length;
            const more = () => {
                const first = this.shown.length;
                this.limit += Math.min(this.limit * 3, 1000);
                this.draw();
                const row = Object.assign(this.body.children[first], {tabIndex: -1});
                (row.querySelector("a") || row).focus();
            };
            const {leftOut} = this.table;
            this.footer.replaceChildren(...make("div", {},
                matching.length === 0 && "Nothing matches. ",
                hidden > 0 && [make("button", {onclick: more}, "Show more"),
                    ` ${format(this.shown.length, "count")} of ` +
                    `${format(matching.length, "count")} rows. `],
                leftOut > 0 && `This page leaves out ${format(leftOut, "count")} further ` +
                    `row${leftOut > 1 ? "s" : ""}. ${this.options.rest || ""}`).childNodes);
        }
    }

    /**
     * @param {Table} table One of the page's, or {...table, rows} for some of its rows.
     * @param {GridOptions} [options]
     * @returns {HTMLElement} Its `mark(row)` highlights that row alone.
     */
    skopa.grid = (table, options = {}) => {
        const grid = new Grid(table, options);
        return Object.assign(grid.element, {mark: (row) => grid.mark(row)});
    };
}
