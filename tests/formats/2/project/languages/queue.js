export const LIMIT = 256;
const options = { retries: 3, "on": (e) => e.code, run() { return new Job(); } };

export function parse(x) {
  if (x) {
    log("parsing it", `at ${x}`, [1, 2]);
    x = (x + 1) * 2;
  }
  return (x?.a).b;
}

class Queue {
  #size = 0;
  constructor() {
    this.items = [];
  }
  push(item) {
    const check = (n) => n > 0;
    const local = 1;
    for (;item;) check(local);
  }
}

class Stack {
  push(item) {
    return item + 1.50;
  }
}

module.exports.flush = function () { return /a b/gi; };
Stack.prototype.peek = function () { return 0; };

function gone() { return 1; }

const View = () => <p id="a">Hello, <b>you</b> there</p>;
