import { svg } from "./dom.js";

const paths = {
  rankings: "M5 20v-7M12 20V4M19 20V9",
  weights: "M4 7h9M17 7h3M4 17h3M11 17h9M15 4.5v5M9 14.5v5",
  products: "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
  brands: "M4 4h7l9.5 9.5-7 7L4 11zM8.5 8.5h.01",
  orders: "M6 3h12v18l-3-2-3 2-3-2-3 2zM9.5 8h5M9.5 12h5",
  coupons: "M3 6h18v4a2 2 0 000 4v4H3v-4a2 2 0 000-4zM14.5 9.5l-5 5M9.5 9.5h.01M14.5 14.5h.01",
  system: "M3 12h4l3-8 4 16 3-8h4",
  log: "M9 6h11M9 12h11M9 18h11M4.5 6h.01M4.5 12h.01M4.5 18h.01",
  snapshots: "M4 6h16v14H4zM4 10.5h16M8 3.5v4M16 3.5v4",
  letters: "M3 6h18v13H3zM3 7l9 7 9-7",
  store: "M5 8h14l1 12H4zM9 11V7a3 3 0 016 0v4",
  docs: "M9 8l-4 4 4 4M15 8l4 4-4 4",
  theme: "M20 14.5A8.5 8.5 0 019.5 4 8.5 8.5 0 1020 14.5z",
  leave: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
  heart: "M12 20S4 15.5 4 9.5A4.3 4.3 0 0112 7.3a4.3 4.3 0 018 2.2C20 15.5 12 20 12 20z",
  bell: "M6 16v-5a6 6 0 0112 0v5l1.5 2h-15zM10.5 21h3",
  plus: "M12 5v14M5 12h14",
  back: "M15 5l-7 7 7 7",
  next: "M9 5l7 7-7 7",
};

/** @typedef {keyof typeof paths} IconName */

/** @param {IconName} name */
export const icon = name => svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: paths[name] }));
