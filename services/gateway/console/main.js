// Shows the screen that the address names.

import { currentAddress } from "./address.js";
import { attentionScreen } from "./attention.js";
import { byId, group, h } from "./dom.js";
import { orderListScreen } from "./order-list.js";
import { orderScreen } from "./order.js";
import { overviewScreen } from "./overview.js";
import { pickScreen } from "./pick.js";
import { returnToPlace } from "./place.js";
import { receiveScreen } from "./receive.js";
import { beginScreen } from "./screen.js";
import { may, session } from "./session.js";
import { identify, isStaff, roleName, signInScreen } from "./sign-in.js";
import { skuScreen } from "./sku.js";
import { stockListScreen } from "./stock-list.js";
import { transferScreen } from "./transfer.js";
import { sending, showUnfinished, unfinishedWrites } from "./unfinished.js";
import { warehousesScreen } from "./warehouses.js";
import { empty, heading, muted, name } from "./widgets.js";

/** In the menu's order. A screen is given what follows its section in the address.
 * @type {[section: string, title: string, needs: Method, screen: (name: string) => Node][]} */
const SECTIONS = [
  ["", "Overview", "OrderService/Stats", overviewScreen],
  ["orders", "Orders", "OrderService/List", (id) => id ? orderScreen(id) : orderListScreen()],
  ["pick", "Pick", "OrderService/Ship", pickScreen],
  ["stock", "Stock", "StockService/List", (sku) => sku ? skuScreen(sku) : stockListScreen()],
  ["attention", "Low or short", "StockService/List", attentionScreen],
  ["receive", "Receive", "StockService/Receive", receiveScreen],
  ["transfer", "Transfer", "StockService/Transfer", transferScreen],
  ["warehouses", "Warehouses", "StockService/ListWarehouses", warehousesScreen],
];

let shownPath = "";

/** @param {{section: string, name: string}} address */
function screenAt(address) {
  const [, title, needs, screen] = SECTIONS.find(([section]) => section === address.section) ?? [];
  if (!needs || !screen) {
    return group(heading("No such page", false), empty("Choose one from the menu."));
  }
  return may(needs) ? screen(address.name)
    : group(heading(title, false), empty("Your role does not include this page."));
}

/** @param {string} current */
function showBar(current) {
  const caller = session.caller();
  byId("bar").hidden = !caller;
  byId("caller").replaceChildren(name(caller?.name ?? ""), " ", muted(roleName(caller?.role)));
  byId("menu").replaceChildren(...SECTIONS.filter(([, , needs]) => may(needs))
    .map(([section, title]) =>
      h("a", { href: `#/${section}`, "aria-current": section === current && "page" }, title)));
}

function show(signInMessage = "") {
  const address = currentAddress();
  const isSignedIn = session.caller() !== null;
  const main = byId("main");
  document.querySelector("dialog")?.close();
  beginScreen();
  shownPath = address.path;
  main.replaceChildren(isSignedIn ? screenAt(address) : signInScreen(signInMessage, show));
  showBar(address.section);
  showUnfinished();

  const title = main.querySelector("h1");
  document.title = `${title?.textContent} · Lockstock`;
  // The heading tells a screen reader where it is, and Tab goes on from there.
  const start = main.querySelector("[autofocus]") ?? title;
  if (start instanceof HTMLElement) start.focus({ preventScroll: true });
  scrollTo(0, 0);
  if (isSignedIn) returnToPlace();
}

function signOut(reason = "") {
  const doubts = unfinishedWrites().filter(({ refusal }) => !refusal)
    .map(({ title }) => ` “${title}” was dropped, but may have counted: look at the history.`);
  session.close();
  sending.clear();
  byId("toast").replaceChildren();
  show((reason + doubts.join("")).trim());
}

/** A token's role may change at any time. */
async function checkRole() {
  const token = session.token();
  if (token === null) return;
  const caller = await identify(token).catch(() => undefined);
  if (session.token() !== token) return;
  if (!caller) return session.caller() ? undefined : signOut("The services do not answer.");
  if (!isStaff(caller)) return signOut("Your token is no longer for staff.");
  if (JSON.stringify(caller) === JSON.stringify(session.caller())) return;
  session.open(token, caller);
  if (document.querySelector("dialog")) showBar(currentAddress().section);
  else show();
}

addEventListener("hashchange", () => {
  if (currentAddress().path !== shownPath) return show();
  dispatchEvent(new Event("turn"));
  returnToPlace();
});
addEventListener("submit", (event) => event.preventDefault());
byId("sign-out").addEventListener("click", () => signOut());
session.onRejected = () => signOut("Your token is no longer accepted. Sign in again.");
session.onDenied = checkRole;
if (session.caller() || session.token() === null) show();
checkRole();
