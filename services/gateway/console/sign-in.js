// Asks for a token, and keeps it once a service has accepted it.

import { asApiError, call } from "./api.js";
import { h } from "./dom.js";
import { session } from "./session.js";
import { field } from "./widgets.js";

/** Either service may answer, so staff can sign in with one down.
 * @param {string} token @returns {Promise<Caller>} */
export const identify = (token) =>
  Promise.any(["order", "stock"].map((service) => call(`whoami/${service}`, { token })))
    .catch((/** @type {AggregateError} */ { errors }) => {
      throw errors.find(({ code }) => code === "UNAUTHENTICATED") ?? errors[0];
    });

/** @param {Caller} caller */
export const isStaff = ({ methods }) => methods.includes("StockService/List");

export const roleName = (role = "") => role === "service" ? "full access" : role;

/** Returns why the token will not do, or nothing once it has signed in.
 * @param {string} token */
async function signIn(token) {
  try {
    const caller = await identify(token);
    if (!isStaff(caller)) {
      return "That is a shop’s token, for its storefront. Ask for a token of your own.";
    }
    session.open(token, caller);
    return "";
  } catch (error) {
    const { code, message } = asApiError(error);
    return code === "UNAUTHENTICATED" ? "That token is wrong. Make sure that you copied all of it."
      : `The token could not be verified. ${message}`;
  }
}

/** @param {string} message @param {() => void} onSignedIn */
export function signInScreen(message, onSignedIn) {
  const token = h("input", {
    type: "password", name: "token", required: true, autocomplete: "current-password",
    autofocus: true,
  });
  const problem = h("p", { class: "notice bad", role: "alert" }, message);
  const button = h("button", { class: "primary" }, "Sign in");

  async function onsubmit() {
    problem.textContent = "";
    button.disabled = true;
    const refusal = await signIn(token.value.trim());
    button.disabled = false;
    if (refusal) {
      problem.textContent = refusal;
      token.focus();
      token.select();
    } else {
      onSignedIn();
    }
  }

  return h("form", { class: "card sign-in", onsubmit },
    h("img", { src: "console/icon.svg", alt: "", width: 44, height: 44 }),
    h("h1", {}, "Sign in to Lockstock"),
    field("Token", token, "Your own, or LOCKSTOCK_TOKEN. Only this tab keeps it."),
    problem, button);
}
