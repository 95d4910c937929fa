// The admin key lives in this tab only, and goes with it.

const item = "shopstream.adminKey";

export const adminKey = () => sessionStorage.getItem(item) ?? "";

/** @param {string} key */
export const keepKey = key => sessionStorage.setItem(item, key);

/** Takes the key out of a sign-in link, so that it is neither on the screen nor a step back. */
export function takeKeyFromLink() {
  const key = location.hash.match(/^#key=(.*)/)?.[1];
  if (key === undefined) return false;
  history.replaceState(null, "", location.pathname);
  keepKey(new URLSearchParams(`key=${key.replaceAll("+", "%2B")}`).get("key") ?? "");
  return true;
}

/** @param {string} [why] Shown above the sign-in form. */
export function signOut(why = "") {
  sessionStorage.removeItem(item);
  dispatchEvent(new CustomEvent("signedout", { detail: why }));
}
