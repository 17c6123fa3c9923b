// What the visitor did, numbered and repeated until the server confirms it, so that nothing waits and nothing is lost.

const REPEAT_AFTER = 3000;
const sender = String(Math.random());

/** @template Message */
export class Outbox {
  /** @type {(Message & { number: number })[]} */
  pending = [];
  #newest = 0;
  #timer = 0;
  /** @type {Component["setTriggerValue"]} */
  #trigger = () => {};

  /** @param {Message} message */
  post(message) {
    this.pending.push({ ...message, number: ++this.#newest });
    this.#send();
  }

  /** @param {Component} component Mounted with `mount_with_inbox`. */
  confirm({ data, setTriggerValue }) {
    const [confirmedSender, confirmed] = data.confirmed;
    if (confirmedSender === sender) this.pending = this.pending.filter(({ number }) => number > confirmed);
    this.#trigger = setTriggerValue;
  }

  #send() {
    clearTimeout(this.#timer);
    if (!this.pending.length) return;
    this.#trigger("event", { sender, messages: this.pending, sentAt: Date.now() });
    this.#timer = setTimeout(() => this.#send(), REPEAT_AFTER);
  }
}
