// Light or dark follows the system until the reader chooses the other.

const item = "shopstream.theme";
const root = document.documentElement;

export function restoreTheme() {
  root.style.colorScheme = localStorage.getItem(item) ?? "";
}

export function switchTheme() {
  if (root.style.colorScheme) localStorage.removeItem(item);
  else localStorage.setItem(item, matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark");
  restoreTheme();
}
