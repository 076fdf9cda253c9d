// Time, chance and the network of a simulation. All of them follow from the seed.
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";

export class World {
  /** While false, nothing is lost, doubled or late. */
  faulty = true;
  /** What happened, for a failure's report. */
  story = [];
  #random;
  #elapsed = 0;
  #skew = Date.UTC(2030, 0);
  #events = [];

  constructor(seed) {
    this.#random = xoroshiro128plus(seed);
    // Close seeds give close first numbers.
    this.#random.jump();
  }

  /** The computer's clock, which may jump. Timers do not. */
  now = () => this.#elapsed + this.#skew;

  jump(ms) {
    this.#skew += ms;
  }

  below(limit) {
    return Math.floor(((this.#random.next() >>> 0) / 2 ** 32) * limit);
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  /** Whether a fault strikes, one time in so many. */
  strikes(oneIn) {
    return this.faulty && this.below(oneIn) === 0;
  }

  note(text) {
    this.story.push(`${this.#elapsed} ms: ${text}`);
  }

  after(ms, work) {
    const event = { at: this.#elapsed + ms, work, unref: () => event };
    this.#events.splice(this.#events.findLastIndex(({ at }) => at <= event.at) + 1, 0, event);
    return event;
  }

  cancel(event) {
    if (event) event.work = undefined;
  }

  latency() {
    return this.strikes(12) ? this.below(4000) : this.below(30);
  }

  /** Delivers a message never, once or twice, and at any time. */
  send(deliver) {
    if (this.strikes(12)) return;
    this.after(this.latency(), deliver);
    if (this.strikes(12)) this.after(this.latency(), deliver);
  }

  /** Runs what is due in the next `ms`. `look` is called whenever all has come to rest. */
  async run(ms, look) {
    const end = this.#elapsed + ms;
    while (this.#events[0]?.at <= end) {
      const { at, work } = this.#events.shift();
      this.#elapsed = at;
      if (!work) continue;
      work();
      await new Promise(setImmediate);
      look();
    }
    this.#elapsed = end;
  }
}
