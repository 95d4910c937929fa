// The API's shapes, as far as the console reads them. /openapi.json is the reference.

/** @import { RankedProduct } from "../client.js" */

/**
 * @template T
 * @typedef {{content: T[], totalElements: number, totalPages: number, number: number, size: number}} Page
 */

/**
 * @typedef {{views: number, likes: number, units: number, revenue: number}} Tally
 * @typedef {RankedProduct & Tally} Ranked
 * @typedef {{date: string, hour?: number, page: number, size: number, totalElements: number, items: Ranked[]}} Board
 * @typedef {{points: (Tally & {date: string, hour?: number, score: number})[]}} Trend
 * @typedef {{view: number, like: number, order: number, carryOver?: number}} Factors
 * @typedef {{live: Factors, period: Factors}} Weights
 * @typedef {{id: number, period: string, date: string, trigger: string, status: string, weights: Factors, rowCount: number,
 *   durationMs: number, ranAt: string, error?: string}} SnapshotRun
 *
 * @typedef {{id: number, name: string, description?: string, productCount: number}} Brand
 * @typedef {{id: number, sku?: string, name?: string, price: number, likeCount: number, brandName?: string, category?: string,
 *   imageUrl?: string}} ProductCard
 * @typedef {ProductCard & {soldOut: boolean}} ShelfProduct
 * @typedef {ProductCard & {description?: string, stockQuantity: number, listed: boolean}} ProductFacts
 * @typedef {ProductFacts & {hidden: boolean}} Product
 * @typedef {ProductFacts & {rank: number | null}} ProductDetail
 *
 * @typedef {{productId: number, productName: string, unitPrice: number, quantity: number, totalPrice: number}} OrderLine
 * @typedef {{id: number, userId: number, status: string, orderTotalPrice: number, discountAmount: number, paymentAmount: number,
 *   orderedAt: string, items: OrderLine[]}} Order
 *
 * @typedef {{name: string, type: string, value: number, minOrderAmount: number, expiredAt: string}} CouponTerms
 * @typedef {Record<"requests" | "issued" | "soldOut" | "alreadyIssued" | "notStarted" | "paused" | "expired" | "atGate", number>} Demand
 * @typedef {CouponTerms & {id: number, status: string, startsAt?: string, paused: boolean, totalQuantity?: number, remaining?: number,
 *   issuedCount: number, usedCount: number, demand: Demand}} Coupon
 * @typedef {CouponTerms & {id: number, couponId: number, status: string, issuedAt: string}} HeldCoupon
 * @typedef {HeldCoupon & {place: number, userId: number, customerId?: string}} Holder
 *
 * @typedef {{name: string, position: number, lag: number, lagSeconds: number, error?: string}} Projection
 * @typedef {{kind: string, names: string[], phase: string, position: number, head: number, eventsPerSecond: number,
 *   secondsLeft?: number, startedAt: string, seconds: number, error?: string}} Replay
 * @typedef {{timeZone: string, currency: string, currencyDigits: number, head: number, projections: Projection[], rebuild?: Replay}} Status
 * @typedef {{position: number, type: string, occurredAt: string, recordedAt: string, data: unknown}} LogEvent
 * @typedef {{id: number, topic: string, partition: number, offset: number, value: string, size: number, reason: string,
 *   message: string, refusedAt: string}} DeadLetter
 */

export {};
