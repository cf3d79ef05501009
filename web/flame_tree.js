// The call tree of analysis/calls/call_tree_tables.c, as boxes to draw: from the callers down, or
// inverted. The nodes stay in typed arrays, depth first, so that a node's subtree is a range. Boxes
// are made only as the picture reaches them, so a zoom costs what it shows.
"use strict";
{
    /**
     * @typedef {Object} Box
     * @property {?Object} function A row of flame_functions, with its `index`; null at the root.
     * @property {?Box} parent
     * @property {number} depth
     * @property {number} start Where it begins, in the unit of `total`.
     * @property {number} total Nanoseconds; in a differential graph, a share.
     * @property {number} count Samples or waits.
     * @property {Object} [change] A row of flame_changes.
     *
     * @typedef {Object} View
     * @property {Box} root
     * @property {function(Box): Box[]} children The widest first.
     * @property {function(Box, Search): number} matched The part of its total with a match.
     * @property {function(Box, Search): boolean} leadsToMatch Whether one is in it or below it.
     *
     * @typedef {{functions: Uint8Array, stacks: Uint8Array}} Search Flags for the functions that
     *     match, and for the nodes that have one in their stack.
     */

    const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    const VALUES = new Uint8Array(128);
    [...DIGITS].forEach((digit, value) => VALUES[digit.charCodeAt(0)] = value);

    const BRACKETED = /([\w\]]|operator\(\))(?:<[^<>]*>|(?<!operator)\([^()]*\)(?: const)?)/g;

    /** Node 0 is the root. `end` is past a node's last descendant; `leaves` has each row's node. */
    const readNodes = (stacks, functionCount) => {
        let digits = 1;
        while (functionCount > DIGITS.length ** digits) {
            digits++;
        }
        const count = stacks.reduce((sum, row) => sum + row.frames.length / digits, 1);
        const [parent, callee, end] = [0, 0, 0].map(() => new Int32Array(count));
        const leaves = new Int32Array(stacks.length);
        const path = [0];
        let node = 0;
        stacks.forEach(({shared, frames}, row) => {
            let depth = shared;
            for (let at = 0; at < frames.length;) {
                let number = 0;
                for (let digit = 0; digit < digits; digit++) {
                    number = number * DIGITS.length + VALUES[frames.charCodeAt(at++)];
                }
                callee[++node] = number;
                parent[node] = path[depth];
                path[++depth] = node;
            }
            leaves[row] = path[depth];
        });
        for (; node >= 0; node--) {
            end[node] = Math.max(end[node], node + 1);
            end[parent[node]] = Math.max(end[parent[node]], end[node]);
        }
        return {count, parent, callee, end, leaves};
    };

    const read = () => {
        const functions = skopa.rows("flame_functions").map((row, index) => ({...row, index}));
        const stacks = skopa.rows("flame_stacks");
        stacks.forEach((row) => row.ns = Number(row.ns)); // a huge one comes as text
        return {functions, stacks, ...readNodes(stacks, functions.length)};
    };

    /** Makes each box's children once, and gives them their places. */
    const keeping = (makeChildren, rank = (box) => box.total) => (box) => {
        if (!box.children) {
            box.children = makeChildren(box).sort((one, other) =>
                rank(other) - rank(one) || one.function.index - other.function.index);
            let start = box.start;
            for (const child of box.children) {
                child.parent = box;
                child.depth = box.depth + 1;
                child.start = start;
                start += child.total;
            }
        }
        return box.children;
    };

    const ROOT = {function: null, parent: null, depth: 0, start: 0};

    /** `more` gives a node's further members. @returns {View} */
    const downward = ({functions, callee, end}, totals, more, rank) => {
        const boxOf = (node) =>
            ({node, function: functions[callee[node]], total: totals[node], ...more(node)});
        const outermost = (box, search) => {
            let sum = 0;
            for (let node = Math.max(box.node, 1); node < end[box.node];) {
                const isMatch = search.functions[callee[node]];
                sum += isMatch ? totals[node] : 0;
                node = isMatch ? end[node] : node + 1;
            }
            return sum;
        };
        return {
            root: {...boxOf(0), ...ROOT},
            children: keeping((box) => {
                const children = [];
                for (let node = box.node + 1; node < end[box.node]; node = end[node]) {
                    if (totals[node] > 0) {
                        children.push(boxOf(node));
                    }
                }
                return children;
            }, rank),
            matched: (box, search) => search.stacks[box.node] ? box.total : outermost(box, search),
            leadsToMatch: (box, search) => outermost(box, search) > 0,
        };
    };

    /** A box has rows of flame_stacks, and the node that each has reached on its way up. */
    const upward = ({functions, stacks, parent, callee, leaves}, rows) => {
        const sum = (some, member) => some.reduce((total, row) => total + stacks[row][member], 0);
        return {
            root: {...ROOT, rows, total: sum(rows, "ns"), count: sum(rows, "count")},
            children: keeping((box) => {
                const callers = new Map();
                box.rows.forEach((row, i) => {
                    const node = box.nodes ? parent[box.nodes[i]] : leaves[row];
                    if (node === 0) {
                        return;
                    }
                    let caller = callers.get(callee[node]);
                    if (!caller) {
                        caller = {function: functions[callee[node]], rows: [], nodes: [], total: 0,
                            count: 0};
                        callers.set(callee[node], caller);
                    }
                    caller.rows.push(row);
                    caller.nodes.push(node);
                    caller.total += stacks[row].ns;
                    caller.count += stacks[row].count;
                });
                return [...callers.values()];
            }),
            matched: (box, search) =>
                sum(box.rows.filter((row) => search.stacks[leaves[row]]), "ns"),
            leadsToMatch: (box, search) => box.nodes.some((node) => search.stacks[node]),
        };
    };

    /** @param {boolean[]} chosen For each series. @returns {View} */
    const view = (tree, chosen, isInverted) => {
        const {stacks, parent, leaves} = tree;
        const rows = [...stacks.keys()].filter((row) => chosen[stacks[row].series]);
        if (isInverted) {
            return upward(tree, rows);
        }
        const totals = new Float64Array(tree.count);
        const counts = new Float64Array(tree.count);
        for (const row of rows) {
            totals[leaves[row]] += stacks[row].ns;
            counts[leaves[row]] += stacks[row].count;
        }
        for (let node = tree.count - 1; node > 0; node--) {
            totals[parent[node]] += totals[node];
            counts[parent[node]] += counts[node];
        }
        return downward(tree, totals, (node) => ({count: counts[node]}));
    };

    /** Its widths are that column's. Both sides have their boxes in one order. @returns {View} */
    const differential = (tree, column) => {
        const changes = skopa.rows("flame_changes");
        return downward(tree, changes.map((change) => change[column]),
            (node) => ({change: changes[node]}),
            ({change}) => change.base_share + change.new_share);
    };

    /** @returns {?Search} For the functions that pass a test; null if none does. */
    const find = ({functions, count, parent, callee}, isWanted) => {
        const found = Uint8Array.from(functions, isWanted);
        if (!found.includes(1)) {
            return null;
        }
        const stacks = new Uint8Array(count);
        for (let node = 1; node < count; node++) {
            stacks[node] = stacks[parent[node]] | found[callee[node]];
        }
        return {functions: found, stacks};
    };

    /** A function's name without parameters and template arguments. */
    const bareName = (each) => {
        if (each.bare === undefined) {
            each.bare = each.function;
            for (let before = null; each.bare !== before;) {
                before = each.bare;
                each.bare = before.replace(BRACKETED, "$1");
            }
        }
        return each.bare;
    };

    /**
     * Plain text looks among parameters and template arguments only when no bare name has it, or
     * "alloc" would find all that takes a std::string. Throws a SyntaxError for a bad expression.
     */
    const search = (tree, text) => {
        const [, quote, inner] = /^(["/])(.+)\1$/s.exec(text) || [];
        if (quote === "/") {
            const expression = new RegExp(inner);
            return find(tree, (each) => expression.test(each.function));
        }
        const hasIt = (name) => name.toLowerCase().includes(text.toLowerCase());
        return quote ? find(tree, (each) => each.function === inner) :
            find(tree, (each) => hasIt(bareName(each))) ||
            find(tree, (each) => hasIt(each.function));
    };

    /** The modules of a tree's code, by the falling area of their boxes over all series. */
    const modules = ({functions, stacks, count, parent, callee, leaves}) => {
        const series = skopa.rows("flame_series");
        const totals = {cpu: 0, waiting: 0};
        series.forEach((each) => totals[each.activity] += Number(each.total_ns));
        const widths = new Float64Array(count);
        stacks.forEach((stack, row) =>
            widths[leaves[row]] += stack.ns / (totals[series[stack.series].activity] || 1));
        const byFunction = new Float64Array(functions.length);
        for (let node = count - 1; node > 0; node--) {
            widths[parent[node]] += widths[node];
            byFunction[callee[node]] += widths[node];
        }
        const areas = new Map();
        for (const {module, index} of functions.filter((each) => each.kind === "code")) {
            areas.set(module, (areas.get(module) || 0) + byFunction[index]);
        }
        return [...areas.keys()].sort((one, other) => areas.get(other) - areas.get(one));
    };

    skopa.flameTree = {read, view, differential, find, search, bareName, modules};
}
