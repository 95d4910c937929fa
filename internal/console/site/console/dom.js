// Builds and updates elements. A string is always text: nothing here parses HTML.

/**
 * @typedef {Node | string | number | false | null | undefined | Child[]} Child
 * @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>} Attributes
 */

/**
 * @template {string} S
 * @typedef {S extends `${infer Tag}.${string}` ? ElementOf<Tag> : S extends keyof HTMLElementTagNameMap ? HTMLElementTagNameMap[S] : never} ElementOf
 */

/**
 * h("a.button", {href}, "Open"). The attributes are optional: a function is a handler, and "--name" a style variable.
 * @template {string} S @param {S} selector @param {...(Attributes | Child)} parts
 */
export function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  return /** @type {ElementOf<S>} */ (fill(element, parts));
}

/** @param {string} tag @param {...(Attributes | Child)} parts */
export const svg = (tag, ...parts) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), parts);

/** @param {HTMLElement | SVGElement} element @param {(Attributes | Child)[]} parts */
function fill(element, parts) {
  for (const part of parts) {
    if (Array.isArray(part)) fill(element, part);
    else if (part instanceof Node) element.append(part);
    else if (part && typeof part === "object") setAttributes(element, part);
    else if (part || part === 0) element.append(String(part));
  }
  return element;
}

/** @param {HTMLElement | SVGElement} element @param {Attributes} attributes */
function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    const spelledOut = name.startsWith("aria-");
    if (value === undefined || value === false && !spelledOut) continue;
    if (typeof value === "function") Reflect.set(element, name, value);
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else element.setAttribute(name, value === true && !spelledOut ? "" : String(value));
  }
}

/**
 * Makes a parent show new content, and keeps the elements that are still there, so that focus, selection and hover
 * outlive a refresh. data-key tells siblings apart, and data-slides makes one glide to its new place.
 * Of the handlers, only onclick is brought up to date.
 * @param {Element} parent @param {...Child} content
 */
export function patch(parent, ...content) {
  const focused = document.activeElement;
  const places = [...parent.querySelectorAll("[data-slides]")].map(element => ({ element, top: topOf(element) }));
  matchChildren(parent, h("div", content));
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  for (const { element, top } of places) {
    const moved = element.isConnected ? top - topOf(element) : 0;
    if (Math.abs(moved) > 8) element.animate({ transform: [`translateY(${moved}px)`, "none"] }, { id: "slide", duration: 500, easing: "ease-in-out" });
  }
}

/** @param {Element} element */
const topOf = element => element instanceof HTMLElement ? element.offsetTop : 0;

/** @param {Node} node */
const identity = node => node instanceof Element ? `${node.nodeName} ${node.getAttribute("data-key") ?? node.classList[0]}` : node.nodeName;

/** @param {Element} parent @param {Element} model */
function matchChildren(parent, model) {
  const spare = [...parent.childNodes];
  const wanted = [...model.childNodes].map(fresh => {
    const at = spare.findIndex(old => identity(old) === identity(fresh));
    return at < 0 ? fresh : match(spare.splice(at, 1)[0], fresh);
  });
  for (const unwanted of spare) unwanted.remove();
  wanted.forEach((node, at) => parent.childNodes[at] === node || parent.insertBefore(node, parent.childNodes[at] ?? null));
}

/** @param {ChildNode} old @param {ChildNode} fresh */
function match(old, fresh) {
  if (!isStyled(old) || !isStyled(fresh)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return old;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (value === old.getAttribute(name)) continue;
    // The content security policy forbids the style attribute, but not the style object.
    if (name === "style") old.style.cssText = fresh.style.cssText;
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  old.onclick = fresh.onclick;
  matchChildren(old, fresh);
  return old;
}

/** @param {Node} node */
const isStyled = node => node instanceof HTMLElement || node instanceof SVGElement;
