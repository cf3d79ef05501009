// Painting a flame graph's boxes, and telling which one is at a point. The canvas stays the size of
// the window while the graph scrolls behind it, so that a stack may have any depth.
"use strict";
{
    const {make} = skopa;

    const ROW = 20;
    const NARROWEST = 2; // pixels; narrower siblings are painted as one strip
    const PADDING = 4;
    const MARGIN = 12; // left free below the graph
    const FEWEST_ROWS = 12;
    /** Hue and strength, for the largest modules. None is near the colour of a match or a cut. */
    const COLOURS = [[28, 1], [207, 0.9], [130, 0.48], [50, 0.9], [245, 0.7], [178, 0.52],
        [80, 0.6], [350, 0.4]];
    const OTHER_COLOUR = [28, 0.2];

    const hash = (text) => {
        let sum = 0;
        for (let i = 0; i < text.length; i++) {
            sum = Math.imul(sum ^ text.charCodeAt(i), 0x9e3779b1);
        }
        return (sum >>> 8) / 2 ** 24;
    };

    /** The colours of flame.css, as they are now. */
    const readPalette = (element, modules) => {
        const style = getComputedStyle(element);
        const named = (name) => style.getPropertyValue(`--flame-${name}`).trim();
        const [saturation, lightness, faint, strong] =
            ["saturation", "lightness", "faint", "strong"].map(named).map(Number);
        const colours = new Map(modules.slice(0, COLOURS.length)
            .map((module, i) => [module, COLOURS[i]]));
        const ofModule = (module, shade = 0.5) => {
            const [hue, strength] = colours.get(module) || OTHER_COLOUR;
            return `hsl(${hue}, ${saturation * strength}%, ${lightness + (shade - 0.5) * 9}%)`;
        };
        /** From faint for a slight change, to full for one that doubles or halves. */
        const ofChange = ({base_share: base, new_share: now}) => {
            const strength = Math.min(2 * Math.abs(now - base) / Math.max(now, base), 1);
            return `hsl(${now > base ? 4 : 215}, ${saturation + 5}%, ` +
                `${faint + (strong - faint) * strength}%)`;
        };
        const palette = {ofModule, ofChange, font: style.font, coloured: [...colours.keys()]};
        for (const name of ["text", "plain", "cut", "match", "match-text", "strip", "cursor"]) {
            palette[name] = named(name);
        }
        return palette;
    };

    const fillOf = (palette, box) => {
        if (box.change) {
            return box.change.beyond_noise ? palette.ofChange(box.change) : palette.plain;
        }
        if (box.function?.kind === "code") {
            return palette.ofModule(box.function.module, hash(box.function.function));
        }
        return box.function?.kind === "cut" ? palette.cut : palette.plain;
    };

    /** Ever shorter: without parameters and scopes, or without the module before an address. */
    const spellings = (each) => {
        const bare = skopa.flameTree.bareName(each);
        const scopes = bare.split("::");
        return [each.function, skopa.abridge(each.function), bare, scopes.slice(-2).join("::"),
            scopes[scopes.length - 1].replace(/^.+(?=\+0x[0-9a-f]+$)/, "")];
    };

    const labelOf = (each, room) => {
        each.spellings = each.spellings || spellings(each);
        return each.spellings.find((spelling) => spelling.length <= room) ||
            `${each.spellings[each.spellings.length - 1].slice(0, room - 1)}…`;
    };

    /**
     * @typedef {Object} Scene
     * @property {View} view
     * @property {Box} zoom It fills the width.
     * @property {?Search} search
     * @property {string} title The root's label.
     */
    class FlameCanvas {
        /** @param {string[]} modules The first few get colours. */
        constructor(modules, attributes) {
            this.modules = modules;
            this.canvas = make("canvas");
            this.more = make("div", {class: "flame-more"});
            this.sheet = make("div", {},
                make("div", {class: "flame-window"}, this.canvas, this.more));
            this.element = make("div",
                {class: "flame", onscroll: () => this.paint(), ...attributes}, this.sheet);
            this.scene = null;
            this.cursor = null;
            this.rows = [];
            const refresh = () => this.scene && this.element.offsetParent && this.show(this.scene);
            window.addEventListener("resize", refresh);
            document.addEventListener("themechange", refresh);
        }

        /** In pixels; a box above the zoomed one fills the width too. */
        place(box) {
            const {zoom} = this.scene;
            const scale = this.width / zoom.total;
            return box.depth <= zoom.depth ? {box, x: 0, width: this.width} :
                {box, x: (box.start - zoom.start) * scale, width: box.total * scale};
        }

        /** The next row's places. A strip has no box. */
        placeChildren(row) {
            const {view, search} = this.scene;
            const places = [];
            for (const {box} of row.filter((each) => each.box)) {
                let strip = null;
                for (const child of view.children(box)) {
                    const place = this.place(child);
                    if (place.width >= NARROWEST) {
                        places.push(place);
                        strip = null;
                        continue;
                    }
                    const isMatch = Boolean(search) && view.leadsToMatch(child, search);
                    if (!strip || (strip.isMatch !== isMatch && strip.width >= 1)) {
                        strip = {x: place.x, width: 0, count: 0, isMatch};
                        places.push(strip);
                    }
                    strip.width += place.width;
                    strip.count++;
                    strip.isMatch = strip.isMatch || isMatch;
                }
            }
            return places;
        }

        /** @param {Scene} scene */
        show(scene) {
            this.scene = scene;
            this.palette = readPalette(this.element, this.modules);
            this.width = this.element.clientWidth;
            this.rows = [];
            for (let box = scene.zoom; box; box = box.parent) {
                this.rows[box.depth] = [this.place(box)];
            }
            for (let row = this.rows[scene.zoom.depth]; (row = this.placeChildren(row)).length;) {
                this.rows.push(row);
            }
            const top = this.element.getBoundingClientRect().top + window.scrollY;
            const below = this.element.parentElement.getBoundingClientRect().bottom -
                this.element.getBoundingClientRect().bottom;
            const room = Math.floor((window.innerHeight - top - below - MARGIN) / ROW);
            this.height = Math.min(this.rows.length, Math.max(room, FEWEST_ROWS)) * ROW;
            this.sheet.style.height = `${this.rows.length * ROW}px`;
            this.element.style.height = this.canvas.style.height = `${this.height}px`;
            this.paint();
        }

        /** The box that shows at a point of the window, even within a strip; or null. */
        boxAt({clientX, clientY}) {
            const {view, zoom} = this.scene;
            const {left, top, width} = this.sheet.getBoundingClientRect();
            const depth = Math.floor((clientY - top) / ROW);
            const at = zoom.start + (clientX - left) / width * zoom.total;
            if (depth < 0 || clientX - left >= width) {
                return null;
            }
            let box = this.rows[Math.min(depth, zoom.depth)][0].box;
            while (box && box.depth < depth) {
                box = this.place(box).width < NARROWEST ? null :
                    view.children(box).find((child) => at < child.start + child.total);
            }
            return box || null;
        }

        /** The boxes that are wide enough to show, in one row or in all. */
        boxes(depth) {
            const places = depth === undefined ? this.rows.flat() : this.rows[depth] || [];
            return places.map((place) => place.box).filter(Boolean);
        }

        /** Scrolls, if need be, to show a box with so many rows below it. */
        reveal(box, rowsBelow) {
            const lowest = (box.depth + 1 + rowsBelow) * ROW - this.height;
            const highest = Math.max(box.depth - 2, 0) * ROW;
            this.element.scrollTop = Math.min(Math.max(this.element.scrollTop, lowest), highest);
            this.paint();
        }

        paintStrip(context, {x, width, count, isMatch}, y) {
            const label = `${skopa.format(count, "count")} small`;
            context.globalAlpha = isMatch ? 0.6 : 1;
            context.fillStyle = isMatch ? this.palette.match : this.palette.strip;
            context.fillRect(x, y, Math.max(width - 0.5, isMatch ? 1 : width / 2), ROW - 1);
            if (label.length * this.letter <= width - 2 * PADDING) {
                context.globalAlpha = 1;
                context.fillStyle = this.palette.text;
                context.fillText(label, x + PADDING, y + ROW / 2);
            }
        }

        paintBox(context, {box, x, width}, y) {
            const {palette, scene: {zoom, search, title}} = this;
            const isFound = search && box.function && search.functions[box.function.index];
            context.globalAlpha = box.depth < zoom.depth || (search && !isFound) ? 0.55 : 1;
            context.fillStyle = isFound ? palette.match : fillOf(palette, box);
            context.fillRect(x, y, width - (width > 2 * NARROWEST ? 1 : 0.5), ROW - 1);
            const room = Math.floor((width - 2 * PADDING) / this.letter);
            if (room >= 3) {
                context.globalAlpha = Math.min(context.globalAlpha * 1.8, 1);
                context.fillStyle = isFound ? palette["match-text"] : palette.text;
                context.fillText(box.function ? labelOf(box.function, room) : title, x + PADDING,
                    y + ROW / 2, width - 2 * PADDING);
            }
        }

        paint() {
            const {canvas, palette, width, height, cursor} = this;
            const top = this.element.scrollTop;
            canvas.width = Math.round(width * devicePixelRatio);
            canvas.height = Math.round(height * devicePixelRatio);
            const context = canvas.getContext("2d");
            context.scale(devicePixelRatio, devicePixelRatio);
            context.font = palette.font;
            context.textBaseline = "middle";
            this.letter = context.measureText("m").width;
            const end = Math.min(Math.ceil((top + height) / ROW), this.rows.length);
            for (let depth = Math.max(Math.floor(top / ROW), 0); depth < end; depth++) {
                for (const place of this.rows[depth]) {
                    const paint = place.box ? this.paintBox : this.paintStrip;
                    paint.call(this, context, place, depth * ROW - top);
                }
            }
            this.more.hidden = end === this.rows.length;
            this.more.textContent = `↓ ${skopa.format(this.rows.length - end, "count")} more`;
            if (cursor && (cursor !== this.scene.zoom || this.element.matches(":focus-visible"))) {
                const place = this.place(cursor);
                context.globalAlpha = 1;
                context.lineWidth = 2;
                context.strokeStyle = palette.cursor;
                context.strokeRect(place.x + 1, cursor.depth * ROW - top + 1,
                    Math.max(place.width - 3, 1), ROW - 3);
            }
        }
    }

    skopa.FlameCanvas = FlameCanvas;
}
