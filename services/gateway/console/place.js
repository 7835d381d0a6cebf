// Keeps the scroll position and the link that was followed in the browser's history, for Back and
// for a reload. The browser cannot, because a screen is still empty when it looks.

import { pause } from "./api.js";

const SCROLL_REST_MS = 200;
const LOOK_MS = 30;

history.scrollRestoration = "manual";
let resting = 0;
let visit = 0;

/** @param {string | null} [link] */
function remember(link) {
  clearTimeout(resting);
  history.replaceState({ top: scrollY, link }, "");
}

addEventListener("click", ({ target }) => {
  const link = target instanceof Element && target.closest("a");
  if (link) remember(link.getAttribute("href"));
});
addEventListener("scroll", () => {
  clearTimeout(resting);
  resting = setTimeout(() => remember(history.state?.link), SCROLL_REST_MS);
});

/** Call this once the address's screen has begun to load. */
export async function returnToPlace() {
  const mine = ++visit;
  const place = history.state;
  const focused = document.activeElement;
  clearTimeout(resting);
  if (!place) return;
  while (document.querySelector("main [aria-busy=true]")) await pause(LOOK_MS);
  if (mine !== visit) return;
  scrollTo(0, place.top);
  if (document.activeElement !== focused || focused?.matches("input")) return;
  [...document.links].find((link) => link.closest("td") && link.getAttribute("href") === place.link)
    ?.focus();
}
