// shopstream's client for browsers. It has no dependencies, so it can be imported from the server or copied.

/**
 * @typedef {object} Notice
 * @property {number} id
 * @property {string} type
 * @property {string} [title] As it was sent: show it as text.
 * @property {string} [body]
 * @property {string} [imageUrl]
 * @property {string | number} [refId]
 * @property {unknown} [data]
 * @property {boolean} isRead
 * @property {string} createdAt
 *
 * @typedef {{items: Notice[], nextCursor?: string, unreadCount: number}} Inbox
 *
 * @typedef {object} RankedProduct
 * @property {number} rank
 * @property {number} score
 * @property {number} productId
 * @property {string} [sku]
 * @property {string} [name]
 * @property {number} price In the currency's minor unit.
 * @property {number} likeCount
 * @property {string} [brandName]
 * @property {string} [imageUrl]
 *
 * @typedef {{date: string, totalElements: number, items: RankedProduct[]}} Ranking
 * @typedef {{size?: number, brandId?: number, category?: string, inStock?: boolean, listed?: boolean}} Shelf
 * @typedef {Record<string, string | number | boolean | undefined>} Query
 *
 * @typedef {object} StreamOptions
 * @property {(connected: boolean, cause?: unknown) => void} [onStatus] The cause is what getToken threw, if it did.
 * @property {AbortSignal} [signal] Ends the stream, as the returned function does.
 *
 * @typedef {object} Subscriber
 * @property {(notification: Notice) => void} [onNotification] Each comes once, and in order.
 * @property {(sync: {type: string, data?: unknown}) => void} [onSync] A silent notification.
 * @property {(reset: {reason: string}) => void} [onReset] Some may have been missed: load the inbox again.
 * @property {(cursor: string) => void} [onCursor] Keep it to resume on another page.
 * @property {string} [cursor] Where to resume. By default the stream starts now.
 */

/** A reply that is not a success. */
export class ShopError extends Error {
  /** @param {number} status @param {{reason?: string, message?: string}} [meta] */
  constructor(status, meta) {
    super(meta?.message ?? `the server answered ${status}`);
    this.name = "ShopError";
    this.status = status;
    /** A stable slug, such as "out-of-stock". */
    this.reason = meta?.reason ?? "bad-reply";
  }
}

export class Shop {
  #url;
  #getToken;
  /** @type {string | undefined} */
  #token;

  /**
   * @param {object} [options]
   * @param {string | URL} [options.url] The server. By default the one that this module came from.
   * @param {() => Promise<string>} [options.getToken] Asks your own server for a new token of the scope "notifications".
   */
  constructor({ url = new URL(".", import.meta.url), getToken } = {}) {
    this.#url = String(url).replace(/\/$/, "");
    this.#getToken = getToken;
  }

  /**
   * Counts one view, even if the page is closing.
   * @param {number | {sku: string}} product Its id, or its SKU at the cost of one more request.
   */
  async recordView(product) {
    /** @type {{id: number}} */
    const { id } = typeof product === "object"
      ? await this.request(`/api/v1/products/by-sku/${encodeURIComponent(product.sku)}`)
      : { id: product };
    await this.request(`/api/v1/products/${encodeURIComponent(id)}/views`, { method: "POST", keepalive: true });
  }

  /**
   * Follows the user's notifications through expired tokens, dropped connections and restarts.
   * @param {Subscriber & StreamOptions} subscriber
   * @returns {() => void} Stops.
   */
  subscribe({ cursor, onNotification, onSync, onReset, onCursor, ...options }) {
    if (!this.#getToken) throw new TypeError("subscribe needs the option getToken");
    const address = async () =>
      this.address("/api/v1/notifications/subscribe", { access_token: await this.#newToken(), lastEventId: cursor });
    const handlers = { connect: undefined, notification: onNotification, "silent-sync": onSync, reset: onReset };
    return stayConnected(address, options, source => {
      for (const [name, handler] of Object.entries(handlers)) {
        source.addEventListener(name, ({ lastEventId, data }) => {
          if (lastEventId) {
            cursor = lastEventId;
            onCursor?.(lastEventId);
          }
          handler?.(JSON.parse(data));
        });
      }
    });
  }

  /**
   * Gives today's top at once, and again whenever it changes.
   * @param {{onRanking: (ranking: Ranking) => void} & Shelf & StreamOptions} follower
   * @returns {() => void} Stops.
   */
  followRanking({ onRanking, onStatus, signal, ...shelf }) {
    return stayConnected(async () => this.address("/api/v1/rankings/live", shelf), { onStatus, signal }, source =>
      source.addEventListener("ranking", event => onRanking(JSON.parse(event.data))));
  }

  /**
   * A page of the user's notifications, newest first.
   * @param {{cursor?: string, size?: number}} [query]
   * @returns {Promise<Inbox>}
   */
  inbox(query) {
    return this.#asUser("/api/v1/notifications", { query });
  }

  /** @param {number[] | "all"} ids */
  async markRead(ids) {
    await this.#asUser("/api/v1/notifications/read", { method: "POST", json: ids === "all" ? { all: true } : { ids } });
  }

  /**
   * Calls any route, and gives its reply's data or throws a ShopError.
   * @template T
   * @param {string} path
   * @param {RequestInit & {query?: Query, json?: object}} [options]
   * @returns {Promise<T>}
   */
  async request(path, { query, json, ...init } = {}) {
    const headers = new Headers(init.headers);
    if (json) headers.set("Content-Type", "application/json");
    const response = await fetch(this.address(path, query), { body: json && JSON.stringify(json), ...init, headers });
    // A proxy's error page is not JSON.
    const reply = await response.json().catch(() => undefined);
    if (reply?.meta?.result !== "SUCCESS") throw new ShopError(response.status, reply?.meta);
    return reply.data;
  }

  /** A route's URL. Empty values are left out. @param {string} path @param {Query} [query] */
  address(path, query = {}) {
    const url = new URL(this.#url + path, location.href);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined && value !== "") url.searchParams.set(name, String(value));
    }
    return url;
  }

  async #newToken() {
    const token = await this.#getToken?.();
    if (typeof token !== "string" || !token) throw new TypeError("the option getToken must give a token, as a string");
    return (this.#token = token);
  }

  /** @template T @param {string} path @param {Parameters<Shop["request"]>[1]} options @returns {Promise<T>} */
  async #asUser(path, options) {
    /** @param {string} token @returns {Promise<T>} */
    const send = token => this.request(path, { ...options, headers: { Authorization: `Bearer ${token}` } });
    try {
      return await send(this.#token ?? await this.#newToken());
    } catch (error) {
      if (error instanceof ShopError && error.status === 401) return send(await this.#newToken());
      throw error;
    }
  }
}

/**
 * An EventSource would reconnect with its expired token, and give up for good at the 401 or at a proxy's 502.
 * So whenever one ends, this opens another at a new address.
 * @param {() => Promise<URL>} address
 * @param {StreamOptions} options
 * @param {(source: EventSource) => void} listen
 */
function stayConnected(address, { onStatus, signal }, listen) {
  /** @type {EventSource | undefined} */
  let source;
  let stopped = signal?.aborted ?? false, failures = 0, timer = 0;

  /** @param {unknown} [cause] */
  function reopen(cause) {
    source?.close();
    if (stopped) return;
    // The jitter spreads a crowd that one restart dropped: 1 to 4 seconds at first, and 8 to 32 in a long outage.
    timer = setTimeout(open, (1000 + 3000 * Math.random()) * 2 ** Math.min(Math.floor(failures++ / 2), 3));
    onStatus?.(false, cause);
  }
  async function open() {
    try {
      const url = await address();
      if (stopped) return;
      source = new EventSource(url);
      source.onerror = () => reopen();
      source.onopen = () => {
        failures = 0;
        onStatus?.(true);
      };
      listen(source);
    } catch (cause) {
      reopen(cause);
    }
  }
  function stop() {
    stopped = true;
    clearTimeout(timer);
    source?.close();
    signal?.removeEventListener("abort", stop);
  }

  signal?.addEventListener("abort", stop);
  if (!stopped) open();
  return stop;
}
