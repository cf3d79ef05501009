// As much of protobuf's wire format as the trace processor's interface needs.
"use strict";

const VARINT = 0;
const FIXED64 = 1;
const LENGTH = 2;

function varint(number) {
    const bytes = [];
    let rest = number;
    for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) {
        bytes.push(rest % 0x80 + 0x80);
    }
    return Buffer.from([...bytes, rest]);
}

function numberField(field, number) {
    return Buffer.concat([varint(field * 8 + VARINT), varint(number)]);
}

function bytesField(field, ...parts) {
    const content = Buffer.concat(parts);
    return Buffer.concat([varint(field * 8 + LENGTH), varint(content.length), content]);
}

class Reader {
    constructor(bytes) {
        this.bytes = bytes;
        this.at = 0;
    }

    get done() {
        return this.at >= this.bytes.length;
    }

    take(size) {
        this.at += size;
        return this.bytes.subarray(this.at - size, this.at);
    }

    varint() {
        let value = 0n;
        for (let shift = 0n; ; shift += 7n) {
            const byte = this.bytes[this.at++];
            value |= BigInt(byte & 0x7f) << shift;
            if (!(byte & 0x80)) {
                return value;
            }
        }
    }

    value(wireType) {
        if (wireType === VARINT) {
            return this.varint();
        }
        if (wireType === LENGTH) {
            return this.take(Number(this.varint()));
        }
        return this.take(wireType === FIXED64 ? 8 : 4);
    }
}

class Message {
    constructor(bytes) {
        this.fields = [];
        for (const reader = new Reader(bytes); !reader.done;) {
            const tag = Number(reader.varint());
            this.fields.push({number: tag >> 3, value: reader.value(tag & 7)});
        }
    }

    all(number) {
        return this.fields.filter((field) => field.number === number).map((field) => field.value);
    }

    // Empty if the field is absent.
    bytes(number) {
        return Buffer.concat(this.all(number));
    }

    messages(number) {
        return this.all(number).map((bytes) => new Message(bytes));
    }
}

module.exports = {numberField, bytesField, Reader, Message};
