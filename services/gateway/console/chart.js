// A chart of values that hold until they change. Its labels are HTML, so they keep their size.

import { h, svg } from "./dom.js";
import { number } from "./format.js";
import { name } from "./widgets.js";

const COLOURS = 5;

/** A round number, at least `value`, whose half is whole.
 * @param {number} value */
function roundUp(value) {
  const step = Math.max(10 ** Math.floor(Math.log10(value)) / 5, 2);
  return Math.ceil(value / step) * step;
}

/** @param {string} title
 * @param {Map<string, Point[]>} series Each has points, oldest first.
 * @param {(atMs: number) => string} formatTime */
export function stepChart(title, series, formatTime) {
  const points = [...series.values()].flat();
  const times = points.map(([atMs]) => atMs);
  const values = points.flatMap(([, value]) => value ?? []);
  const start = Math.min(...times);
  const span = Math.max(Date.now(), ...times) - start || 1;
  const top = roundUp(Math.max(1, ...values));
  const lowest = Math.min(...values);
  const bottom = lowest < 0 ? -roundUp(-lowest) : 0;
  // The latest value gets some room, however new it is.
  const x = (/** @type {number} */ atMs) => ((atMs - start) / span * 98).toFixed(2);
  const y = (/** @type {number} */ value) => ((top - value) / (top - bottom) * 100).toFixed(2);

  const lines = [...series].sort(([a], [b]) => a.localeCompare(b)).map(([label, own], index) => {
    const colour = `series-${index % COLOURS}`;
    let line = "";
    let area = "";
    own.forEach(([atMs, value], i) => {
      if (value === undefined) return;
      const [untilMs] = own[i + 1] ?? [];
      const end = untilMs === undefined ? 100 : x(untilMs);
      line += `${own[i - 1]?.[1] === undefined ? `M${x(atMs)} ` : "V"}${y(value)}H${end}`;
      area += `M${x(atMs)} ${y(0)}V${y(value)}H${end}V${y(0)}z`;
    });
    return {
      key: label && h("span", { class: `key ${colour}` }, name(label)),
      shapes: svg("g", { class: colour },
        svg("path", { class: "area", d: area }), svg("path", { class: "line", d: line })),
    };
  });
  const description = `${title}, from ${formatTime(start)} until now: ` +
    `between ${number(lowest)} and ${number(Math.max(...values))}`;

  return h("figure", { class: "chart" },
    h("figcaption", {}, title, ...lines.map(({ key }) => key)),
    h("div", { class: "y-axis", "aria-hidden": "true" },
      ...[top, (top + bottom) / 2, bottom].map((value) => h("span", {}, number(value)))),
    svg("svg", {
      viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": description,
    }, svg("path", { class: "grid", d: "M0 0H100M0 50H100M0 100H100" }),
    ...lines.map(({ shapes }) => shapes)),
    h("div", { class: "x-axis", "aria-hidden": "true" },
      h("span", {}, formatTime(start)), h("span", {}, "now")));
}
