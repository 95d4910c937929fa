// Every route that the console calls.

import { Shop, ShopError } from "../client.js";
import { adminKey, signOut } from "./session.js";

/** @import { Query } from "../client.js" */
/** @import * as T from "./types.js" */

const shop = new Shop();
const admin = "/api-admin/v1";
const readPatience = 15_000;

const asAdmin = () => ({ Authorization: `Bearer ${adminKey()}` });

/** @template R @param {string} path @param {NonNullable<Parameters<Shop["request"]>[1]>} options @returns {Promise<R>} */
async function call(path, options) {
  const key = adminKey();
  if (!key) throw new ShopError(401, { message: "sign in first" });
  try {
    return await shop.request(path, { ...options, cache: "no-store", headers: { ...asAdmin(), ...options.headers } });
  } catch (error) {
    if (!(error instanceof ShopError)) throw new Error("the server did not answer", { cause: error });
    const refused = error.status === 401 || error.reason === "forbidden";
    if (refused && key === adminKey()) signOut("That is not this shop’s admin key.");
    throw error;
  }
}

/** @template R @param {string} path @param {Query} [query] @param {Record<string, string>} [headers] @returns {Promise<R>} */
const get = (path, query, headers) => call(path, { query, headers, signal: AbortSignal.timeout(readPatience) });

/**
 * Writes whose outcome is not known, with their keys. Trying one again cannot make it happen twice.
 * @type {Map<string, string>}
 */
const unsettled = new Map();

/** @template R @param {string} method @param {string} path @param {object} [json] @param {Record<string, string>} [headers] @returns {Promise<R>} */
async function write(method, path, json, headers) {
  const content = JSON.stringify([method, path, json, headers]);
  const key = unsettled.get(content) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  unsettled.delete(content);
  try {
    return await call(path, { method, json, headers: { ...headers, "Idempotency-Key": key } });
  } catch (error) {
    if (!(error instanceof ShopError) || error.status >= 500) unsettled.set(content, key);
    throw error;
  }
}

/** @template Item @param {string} path */
const collection = path => ({
  /** @type {(query?: Query) => Promise<T.Page<Item>>} */
  list: query => get(path, query),
  /** @type {(id: number | string) => Promise<Item>} */
  get: id => get(`${path}/${encodeURIComponent(id)}`),
  /** Creates one if there is no id. @type {(id: number | undefined, fields: object) => Promise<{id: number}>} */
  save: (id, fields) => id ? write("PUT", `${path}/${id}`, fields) : write("POST", path, fields),
  /** @type {(id: number) => Promise<void>} */
  remove: id => write("DELETE", `${path}/${id}`),
});

/** @type {ReturnType<typeof collection<T.Product>>} */
export const products = collection(`${admin}/products`);
/** @type {ReturnType<typeof collection<T.Brand>>} */
export const brands = collection(`${admin}/brands`);
/** @type {ReturnType<typeof collection<T.Coupon>>} */
export const coupons = collection(`${admin}/coupons`);
/** @type {Pick<ReturnType<typeof collection<T.Order>>, "list" | "get">} */
export const orders = collection(`${admin}/orders`);

/** @type {(id: number) => Promise<T.Order>} */
export const cancelOrder = id => write("POST", `${admin}/orders/${id}/cancel`);
/** @type {(couponId: number, query: Query) => Promise<T.Page<T.Holder>>} */
export const holders = (couponId, query) => get(`${admin}/coupons/${couponId}/issues`, query);

/** @param {number} couponId */
export async function holdersFile(couponId) {
  const response = await fetch(shop.address(`${admin}/coupons/${couponId}/issues`, { format: "csv" }), { headers: asAdmin() });
  if (!response.ok) throw new ShopError(response.status);
  return response.blob();
}

/** @type {(path: string, query: Query) => Promise<T.Board>} */
export const board = (path, query) => get(`/api/v1/rankings${path}`, query);
/** @type {(productId: number, query: Query) => Promise<T.Trend>} */
export const trend = (productId, query) => get(`${admin}/products/${productId}/trend`, query);
/** @type {() => Promise<T.Weights>} */
export const weights = () => get(`${admin}/ranking-weights`);
/** @type {(changes: object) => Promise<T.Weights>} */
export const changeWeights = changes => write("PUT", `${admin}/ranking-weights`, changes);
/** @type {(query: Query) => Promise<T.Page<T.Weights & {changedAt: string}>>} */
export const weightsHistory = query => get(`${admin}/ranking-weights/history`, query);
/** @type {(query: Query) => Promise<T.Page<T.SnapshotRun>>} */
export const snapshotRuns = query => get(`${admin}/ranking-snapshots`, query);
/** @type {(run: {period: string, date?: string}) => Promise<T.SnapshotRun>} */
export const runSnapshot = run => write("POST", `${admin}/ranking-snapshots`, run);

/** @type {() => Promise<T.Status>} */
export const status = () => get(`${admin}/status`);
/** @type {() => Promise<{status: string, down?: string[]}>} */
export const readiness = () => get("/readyz");
/** @type {(names: string[]) => Promise<T.Replay>} */
export const rebuild = names => write("POST", `${admin}/rebuild`, { names });
/** @type {(query: Query) => Promise<{items: T.LogEvent[], nextCursor?: number}>} */
export const events = query => get(`${admin}/events`, query);

/** @typedef {{ids: number[]} | {all: true}} LetterChoice */
/** @type {Pick<ReturnType<typeof collection<T.DeadLetter>>, "list" | "get">} */
export const deadLetters = collection(`${admin}/dead-letters`);
/** @type {(choice: LetterChoice) => Promise<{recorded: number, refused: number}>} */
export const retryLetters = choice => write("POST", `${admin}/dead-letters/retry`, choice);
/** @type {(choice: LetterChoice) => Promise<{dropped: number}>} */
export const dropLetters = choice => write("POST", `${admin}/dead-letters/drop`, choice);

/** @type {(query: Query) => Promise<T.Page<T.ShelfProduct>>} */
export const shelf = query => get("/api/v1/products", query);
/** @type {(id: string) => Promise<T.ProductDetail>} */
export const productDetail = id => get(`/api/v1/products/${encodeURIComponent(id)}`);

/** What a shop's own server does for one of its customers. @param {string} customerId */
export function customer(customerId) {
  const as = { "X-Customer-Id": customerId };
  return {
    /** @type {() => Promise<{token: string}>} */
    token: () => write("POST", "/api/v1/tokens", { scope: "notifications" }, as),
    /** @type {(query: Query) => Promise<T.Page<T.ShelfProduct>>} */
    likes: query => get("/api/v1/users/me/likes", query, as),
    /** @type {(productId: number, liked: boolean) => Promise<void>} */
    like: (productId, liked) => write(liked ? "POST" : "DELETE", `/api/v1/products/${productId}/likes`, undefined, as),
    /** @type {(order: {items: object[], couponId?: number}) => Promise<T.Order>} */
    order: order => write("POST", "/api/v1/orders", order, as),
    /** @type {() => Promise<T.Page<T.HeldCoupon>>} */
    wallet: () => get("/api/v1/users/me/coupons", { size: 100 }, as),
    /** @type {(couponId: number) => Promise<T.HeldCoupon>} */
    claim: couponId => write("POST", `/api/v1/coupons/${couponId}/issue`, undefined, as),
  };
}

/**
 * Goes through a list until it ends or the caller stops.
 * @template Item @param {(query: Query) => Promise<T.Page<Item>>} list @param {Query} [query]
 */
export async function* everyItem(list, query) {
  for (let page = 0, pages = 1; page < pages; page++) {
    const { content, totalPages } = await list({ ...query, page, size: 100 });
    pages = totalPages;
    yield* content;
  }
}
