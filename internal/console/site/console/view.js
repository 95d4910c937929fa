// A screen's life: its place in the address, and the regions that load and refresh while it is open.

import { h, patch } from "./dom.js";
import { trouble } from "./format.js";
import { button, notice } from "./widgets.js";

/** @import { Child } from "./dom.js" */

/**
 * Runs work again and again, never two at once, and not while the tab is hidden.
 * @param {number} pause @param {AbortSignal} signal @param {() => unknown} work
 */
export async function repeat(pause, signal, work) {
  for (;;) {
    await new Promise(resolve => setTimeout(resolve, pause));
    if (signal.aborted) return;
    if (!document.hidden) await work();
  }
}

export class View {
  /** @type {(() => Promise<void>)[]} */
  #regions = [];
  #params;

  /** @param {string} hash such as #/orders?status=PLACED @param {AbortSignal} signal Ends when the screen is left. */
  constructor(hash, signal) {
    const [, path = "", query] = hash.match(/^#\/([^?]*)\??(.*)/) ?? [];
    this.path = path;
    this.signal = signal;
    this.#params = new URLSearchParams(query);
  }

  /** @param {string} name */
  get(name) {
    return this.#params.get(name) ?? "";
  }

  /**
   * Keeps a choice in the address, so that it can be reloaded and shared, and shows its result.
   * @param {Record<string, string | number>} changes An empty value is taken out.
   */
  set(changes) {
    if (this.signal.aborted) return;
    for (const [name, value] of Object.entries(changes)) {
      if (value === "") this.#params.delete(name);
      else this.#params.set(name, String(value));
    }
    history.replaceState(null, "", `#/${this.path}${this.#params.size ? "?" : ""}${this.#params}`);
    this.refresh();
  }

  /** Like set, from the first page. @param {Record<string, string | number>} changes */
  filter(changes) {
    this.set({ ...changes, page: "" });
  }

  async refresh() {
    await Promise.all(this.#regions.map(refresh => refresh()));
  }

  /**
   * An element that shows what it loads, or that it is loading, or why it could not.
   * @template T
   * @param {() => Promise<T>} load
   * @param {(data: T) => Child} render
   * @param {number} [every] Milliseconds between refreshes, if it is live.
   */
  region(load, render, every) {
    const element = h("div.region", h("div.skeleton", { role: "status", "aria-label": "Loading" }, h("i"), h("i"), h("i")));
    /** @type {{data: T, params: string} | undefined} */
    let shown;
    let latest = 0;
    const refresh = async () => {
      if (this.signal.aborted) return;
      const turn = ++latest, params = String(this.#params);
      try {
        const data = await load();
        if (turn !== latest) return;
        shown = { data, params };
        patch(element, render(data));
      } catch (error) {
        if (turn !== latest) return;
        // Old data stays under the error, unless it answers another question.
        patch(element, notice(trouble(error), button("Try again", refresh)), shown?.params === params && render(shown.data));
      }
    };
    this.#regions.push(refresh);
    refresh().then(() => every ? repeat(every, this.signal, refresh) : undefined);
    return element;
  }
}
