// The life of the screen that is shown. Its listeners and reads end with it.

export let screenLife = new AbortController();

export function beginScreen() {
  screenLife.abort();
  screenLife = new AbortController();
}

/** @param {"hashchange" | "refresh" | "beforeprint"} type @param {() => void} listener */
export const onScreen = (type, listener) =>
  addEventListener(type, listener, { signal: screenLife.signal });

export const refreshScreen = () => dispatchEvent(new Event("refresh"));
