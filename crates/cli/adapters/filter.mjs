// A filter behind bloomlab's line protocol. To measure your own, change `make`.
//
//   bloomlab adapter node > my_filter.mjs
//   bloomlab diagnose --exec 'node my_filter.mjs' --keys url --n 10k --fpr 1%
//
// It has no import statement, so it also runs as a .js file. Load a library with `await import(...)`.

/**
 * @typedef {object} Filter
 * @property {(key: string) => unknown} add
 * @property {(key: string) => boolean} has
 * @property {(key: string) => unknown} [remove]
 * @property {number} [m] Its bits.
 * @property {number} [k] Its probes. With m, this holds it to the Bloom formula.
 * @property {() => number} [ones] Its set bits.
 */

/**
 * What `add` throws when the filter has no room for a key, such as [RangeError].
 * @type {Function[]}
 */
const FULL = [];

/**
 * An empty filter for n keys.
 * @param {number} n
 * @param {number} rate
 * @returns {Promise<Filter>}
 */
async function make(n, rate) {
  return new Example(n, rate, await import("node:crypto"));
}

/** A Bloom filter with k independent 48-bit hashes of each key. */
class Example {
  /**
   * @param {number} n
   * @param {number} rate
   * @param {typeof import("node:crypto")} crypto
   */
  constructor(n, rate, crypto) {
    // Unlike the textbook formula, this one never understates the rate.
    this.k = Math.min(64, Math.max(1, Math.round(-Math.log2(rate))));
    this.m = Math.ceil(this.k / -Math.expm1(Math.log1p(-(rate ** (1 / this.k))) / n));
    this.bytes = new Uint8Array(this.m);
    this.crypto = crypto;
  }

  /** @param {string} key */
  positions(key) {
    const hash = this.crypto.createHash("shake128", { outputLength: 6 * this.k });
    const digest = hash.update(key).digest();
    return Array.from({ length: this.k }, (_, i) => digest.readUIntLE(6 * i, 6) % this.m);
  }

  /** @param {string} key */
  add(key) {
    for (const position of this.positions(key)) this.bytes[position] = 1;
  }

  /** @param {string} key */
  has(key) {
    return this.positions(key).every((position) => this.bytes[position] === 1);
  }

  ones() {
    return this.bytes.reduce((sum, byte) => sum + byte, 0);
  }
}

/** For each request that has keys, what it does with one, and whether it answers 1. */
const ACTIONS = /** @type {Record<string, (filter: Filter, key: string) => boolean>} */ ({
  add(filter, key) {
    try {
      filter.add(key);
      return true;
    } catch (error) {
      if (FULL.some((kind) => error instanceof kind)) return false;
      throw error;
    }
  },
  query: (filter, key) => filter.has(key),
  remove(filter, key) {
    if (!filter.has(key)) return false;
    filter.remove?.(key);
    return true;
  },
});

/** Answers requests until the input ends. */
async function serve() {
  /** @type {Filter | undefined} */
  let filter;
  let [rest, verb, keysLeft, answers] = ["", "", 0, ""];
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) {
      if (filter && keysLeft > 0) {
        answers += ACTIONS[verb](filter, line) ? "1" : "0";
        if (--keysLeft === 0) console.log(answers);
        continue;
      }
      const [request, count, m, , rate] = line.split(" ");
      if (request === "new") {
        // A size in bits becomes the rate for which a Bloom filter takes about that many.
        const n = Number(count);
        const bySize = Math.max(Math.exp((-Number(m) / n) * Math.LN2 ** 2), 1e-19);
        filter = await make(n, rate === "-" ? bySize : Number(rate));
        console.log(`${filter.m ?? "-"} ${filter.k ?? "-"} refuses${filter.remove ? " removes" : ""}`);
      } else if (request === "ones") {
        console.log(`${filter?.ones?.() ?? "-"}`);
      } else if (Object.hasOwn(ACTIONS, request)) {
        [verb, keysLeft, answers] = [request, Number(count), ""];
      } else {
        throw new Error(`unknown request: ${line}`);
      }
    }
  }
}

serve();
