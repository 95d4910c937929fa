// Numbers in the reader's locale; money and times in the shop's currency and zone.

export const settings = { timeZone: "UTC", currency: "KRW", currencyDigits: 0 };

let formats = makeFormats();

function makeFormats() {
  const { timeZone, currency, currencyDigits: digits } = settings;
  return {
    // The server's digits, not the browser's: the two disagree about a few currencies.
    money: new Intl.NumberFormat(undefined, { style: "currency", currency, minimumFractionDigits: digits, maximumFractionDigits: digits }),
    moment: new Intl.DateTimeFormat(undefined, { timeZone, dateStyle: "medium", timeStyle: "short", hourCycle: "h23" }),
    clock: new Intl.DateTimeFormat(undefined, { timeZone, timeStyle: "medium", hourCycle: "h23" }),
    // Swedish writes these as ISO 8601 does.
    wall: new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "short" }),
  };
}

/** @param {typeof settings} shop */
export function useSettings({ timeZone, currency, currencyDigits }) {
  if (timeZone === settings.timeZone && currency === settings.currency) return;
  Object.assign(settings, { timeZone, currency, currencyDigits });
  formats = makeFormats();
}

const numbers = [0, 1, 2, 3].map(digits => new Intl.NumberFormat(undefined, { minimumFractionDigits: digits, maximumFractionDigits: digits }));
const short = new Intl.NumberFormat(undefined, { notation: "compact", maximumSignificantDigits: 3 });
const days = new Intl.DateTimeFormat(undefined, { timeZone: "UTC", month: "short", day: "numeric" });
const dates = new Intl.DateTimeFormat(undefined, { timeZone: "UTC", dateStyle: "medium" });

/** @param {number} value @param {number} [digits] */
export const number = (value, digits = 0) => numbers[digits].format(value);
/** @param {number} value */
export const compact = value => short.format(value);
/** @param {number} value @param {string} noun */
export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
/** @param {number} seconds */
export const duration = seconds => seconds < 1 ? `${number(seconds * 1000)} ms` : seconds < 120 ? `${number(seconds, 1)} s` : `${number(seconds / 60)} min`;

/** @param {number} minor */
export const wholeUnits = minor => minor / 10 ** settings.currencyDigits;
/** @param {number} whole */
export const minorUnits = whole => Math.round(whole * 10 ** settings.currencyDigits);
/** @param {number} minor */
export const money = minor => formats.money.format(wholeUnits(minor));

/** @param {string} instant */
export const moment = instant => formats.moment.format(new Date(instant));
/** @param {string | number} instant */
export const clock = instant => formats.clock.format(new Date(instant));
/** @param {string} text yyyy-MM-dd */
export const day = text => days.format(new Date(text));
/** @param {string} text yyyy-MM-dd */
export const date = text => dates.format(new Date(text));
/** @param {number} ofDay */
export const hour = ofDay => `${String(ofDay).padStart(2, "0")}:00`;
/** @param {string} text yyyy-MM-dd @param {number} count */
export const daysBefore = (text, count) => new Date(Date.parse(text) - count * 86_400_000).toISOString().slice(0, 10);

/** What the shop's clock shows at an instant, as a datetime-local input holds it. @param {string | number} instant */
export const wallTime = instant => formats.wall.format(new Date(instant)).replace(" ", "T");
export const today = () => wallTime(Date.now()).slice(0, 10);

/** The reverse of wallTime. The second step settles a change of the clocks near that time. @param {string} wall */
export function instantOf(wall) {
  const wanted = Date.parse(`${wall}Z`);
  /** @param {number} guess */
  const closer = guess => guess + wanted - Date.parse(`${wallTime(guess)}Z`);
  return new Date(closer(closer(wanted))).toISOString();
}

/** SOLD_OUT becomes "Sold out". @param {string} code */
export const words = code => sentence(code.toLowerCase().replace(/[_-]/g, " "));
/** @param {string} text */
export const sentence = text => text.charAt(0).toUpperCase() + text.slice(1);
/** @param {unknown} error */
export const trouble = error => sentence(error instanceof Error ? error.message : String(error)).replace(/\.?$/, ".");

/** A product that only activity has named may have no name. @param {{name?: string, sku?: string, id?: number, productId?: number}} product */
export const productName = product => product.name || product.sku || `Product ${product.id ?? product.productId}`;

/** @param {import("./types.js").CouponTerms} terms */
export const offer = ({ type, value, minOrderAmount }) =>
  `${type === "RATE" ? `${value}%` : money(value)} off${minOrderAmount ? ` from ${money(minOrderAmount)}` : ""}`;
