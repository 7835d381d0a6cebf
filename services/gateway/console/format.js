// Writes numbers, money and times in the browser's locale.

// ISO 4217's exponents other than 2. Intl's own follow custom instead, which for HUF or IDR would
// be wrong by a factor of 100.
const EXPONENTS = new Map(Object.entries({
  0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
  3: "BHD IQD JOD KWD LYD OMR TND",
  4: "CLF UYW",
}).flatMap(([exponent, codes]) => codes.split(" ").map((code) => [code, Number(exponent)])));
const CURRENCIES = new Set([...Intl.supportedValuesOf("currency"), ...EXPONENTS.keys()]);

/** @type {[string, number][]} */
const UNITS = [["day", 86_400_000], ["hour", 3_600_000], ["minute", 60_000]];

export const number = new Intl.NumberFormat().format;
export const signed = new Intl.NumberFormat(undefined, { signDisplay: "exceptZero" }).format;
export const dateTime =
  new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" }).format;
export const exactTime =
  new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" }).format;
export const clockTime = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" }).format;

/** @param {number} count @param {string} noun */
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} text */
export const sentence = (text) =>
  text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? "" : ".");

/** @param {string} name An enum's value, such as UNPAID. */
export const word = (name) => name.charAt(0) + name.slice(1).toLowerCase().replaceAll("_", " ");

/** @param {number} minorUnits @param {string} currency Any text, or none. */
export function money(minorUnits, currency) {
  const code = currency.toUpperCase();
  if (!currency && !minorUnits) return "0";
  if (!CURRENCIES.has(code)) return `${number(minorUnits)} ${currency || "minor units"}`;
  const digits = EXPONENTS.get(code) ?? 2;
  // Text is formatted exactly, where a division would round a large amount.
  const amount = /** @type {`${number}`} */ (`${minorUnits}e-${digits}`);
  return new Intl.NumberFormat(undefined, {
    style: "currency", currency: code, minimumFractionDigits: digits, maximumFractionDigits: digits,
  }).format(amount);
}

/** Reads an amount as people write it, with a point or a comma. Undefined if it is none.
 * @param {string} text @param {string} currency */
export function parseMoney(text, currency) {
  const code = currency.toUpperCase();
  const digits = CURRENCIES.has(code) ? EXPONENTS.get(code) ?? 2 : 0;
  const [, whole = "", part = ""] = /^(\d*)(?:[.,](\d+))?$/.exec(text) ?? [];
  const units = Number(whole + part.padEnd(digits, "0"));
  const isAmount = (whole || part) && part.length <= digits && Number.isSafeInteger(units);
  return isAmount ? units : undefined;
}

/** @param {number} ms */
export function duration(ms) {
  const [unit, size] = UNITS.find(([, unitMs]) => ms >= 2 * unitMs) ?? ["second", 1000];
  return plural(Math.round(ms / size), unit);
}

/** @param {number} atMs */
export function fromNow(atMs) {
  const ms = atMs - Date.now();
  if (ms <= 0 && ms > -10_000) return "just now";
  return ms > 0 ? `in ${duration(ms)}` : `${duration(-ms)} ago`;
}

/** @template Row @param {Row[]} rows @param {(row: Row) => number} pick */
export const sum = (rows, pick) => rows.reduce((total, row) => total + pick(row), 0);
