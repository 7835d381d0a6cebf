// Who has signed in to this tab, and what they may do. Nothing of it outlives signing out.

const TOKEN_KEY = "lockstock.token";
const CALLER_KEY = "lockstock.caller";

export const session = {
  token: () => sessionStorage.getItem(TOKEN_KEY),
  /** @returns {Caller | null} */
  caller: () => JSON.parse(sessionStorage.getItem(CALLER_KEY) ?? "null"),
  /** @param {string} token @param {Caller} caller */
  open(token, caller) {
    sessionStorage.setItem(TOKEN_KEY, token);
    sessionStorage.setItem(CALLER_KEY, JSON.stringify(caller));
  },
  close: () => sessionStorage.clear(),
  onRejected: () => {},
  onDenied: () => {},
};

/** What to offer. The services decide what is allowed.
 * @param {Method} method */
export const may = (method) => session.caller()?.methods.includes(method) ?? false;
