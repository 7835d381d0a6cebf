// Shows the screen that the address names.

import { currentAddress } from "./address.js";
import { session } from "./api.js";
import { byId, group } from "./dom.js";
import { orderListScreen } from "./order-list.js";
import { orderScreen } from "./order.js";
import { overviewScreen } from "./overview.js";
import { signInScreen } from "./sign-in.js";
import { skuScreen } from "./sku.js";
import { stockListScreen } from "./stock-list.js";
import { View } from "./view.js";
import { empty, heading, updateRelativeTimes } from "./widgets.js";

/** @import {Address} from "./address.js" */

const CLOCK_TICK_MS = 5000;

let view = new View();
let shownPath = "";

/** @param {Address} address */
function screenAt({ section, name }) {
  switch (section) {
    case "": return overviewScreen(view);
    case "stock": return name ? skuScreen(view, name) : stockListScreen(view);
    case "orders": return name ? orderScreen(view, name) : orderListScreen(view);
    default: return group(heading("No such page", false), empty("Choose one from the menu."));
  }
}

/** @param {string} [signInMessage] */
function show(signInMessage = "") {
  const address = currentAddress();
  const isSignedIn = session.token() !== null;
  const main = byId("main");
  view.close();
  view = new View();
  shownPath = address.path;
  main.replaceChildren(isSignedIn ? screenAt(address) : signInScreen(signInMessage, show));

  byId("bar").hidden = !isSignedIn;
  for (const link of byId("bar").querySelectorAll("a")) {
    link.ariaCurrent = link.hash === `#/${address.section}` ? "page" : null;
  }
  const title = main.querySelector("h1");
  document.title = `${title?.textContent} · Lockstock`;
  // The heading tells a screen reader where it is, and Tab goes on from there.
  (isSignedIn ? title : main.querySelector("input"))?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** @param {string} message */
function signOut(message) {
  session.close();
  show(message);
}

addEventListener("hashchange", () => {
  if (currentAddress().path === shownPath) view.dispatchEvent(new Event("address"));
  else show();
});
byId("sign-out").addEventListener("click", () => signOut(""));
session.onRejected = () => signOut("Your token is no longer accepted. Sign in again.");
setInterval(updateRelativeTimes, CLOCK_TICK_MS);
show();
