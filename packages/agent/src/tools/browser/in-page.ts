// biome-ignore-all lint/performance/useDomNodeTextContent: what matters is the text that a person sees
// This code runs in the page, in an isolated world that the page's scripts cannot reach. It is sent as source text, so
// each function may use only the others in `SOURCE`, and may declare no named function, which a compiler may wrap.

/** The elements that snapshots of one document have listed, each with the words that it was listed with. */
interface Listed {
  byRef: Map<string, { element: WeakRef<Element>; words: string }>;
  refs: WeakMap<Element, string>;
}

/** The lines from `from` on are kept, until `room` characters are used. */
interface Outline {
  listed: Listed;
  from: number;
  room: number;
  nextRef: number;
  lines: string[];
  count: number;
  text: string;
}

type Refusal = { refusal: string };

function is<Tag extends keyof HTMLElementTagNameMap>(node: Element, tag: Tag): node is HTMLElementTagNameMap[Tag] {
  return node.localName === tag;
}

/** `instanceof` fails for the nodes of a frame. */
function isElement(node: Node): node is HTMLElement {
  return node.nodeType === Node.ELEMENT_NODE;
}

function brief(text: string | null | undefined, length: number): string {
  const plain = (text ?? "")
    .slice(0, length * 20)
    .replace(/\s+/g, " ")
    .trim();
  return plain.length > length ? `${plain.slice(0, length)}…` : plain;
}

/** Undefined unless a person could act on it. */
function roleOf(element: Element): string | undefined {
  const role = element.getAttribute("role") ?? "";
  const roles =
    /^(button|link|checkbox|radio|switch|tab|option|menuitem\w{0,8}|treeitem|textbox|searchbox|combobox|slider)$/;
  if (roles.test(role)) return role;
  if (is(element, "input")) {
    if (/^(button|submit|reset|image)$/.test(element.type)) return "button";
    return /^(checkbox|radio)$/.test(element.type) ? element.type : `${element.type} field`;
  }
  if (element.matches("a[href]")) return "link";
  if (element.matches("button, summary")) return "button";
  if (element.matches("select")) return "select";
  if (element.matches("textarea, [contenteditable]:not([contenteditable=false])")) return "text field";
  const [own, around] = [element, element.parentElement].map((each) => each && getComputedStyle(each).cursor);
  return element.hasAttribute("onclick") || (own === "pointer" && around !== "pointer") ? "clickable" : undefined;
}

/** What a person would see comes before what the page claims, since the name goes on a card. */
function nameOf(element: Element): string {
  const isField = is(element, "input") || is(element, "select") || is(element, "textarea");
  const own =
    isField || (isElement(element) && element.isContentEditable) ? "" : isElement(element) && element.innerText;
  const labels = isField ? [...(element.labels ?? [])] : [];
  const named = (element.getAttribute("aria-labelledby") ?? "").split(/\s+/);
  const names = [
    own && /[\p{L}\d]{2}/u.test(own) ? own : "",
    is(element, "input") && roleOf(element) === "button" ? element.value : "",
    labels.map((label) => label.innerText.replace((isField && element.innerText) || "", "")).join(" "),
    named.map((id) => element.ownerDocument.getElementById(id)?.textContent ?? "").join(" "),
    ...["aria-label", "placeholder", "title", "alt"].map((name) => element.getAttribute(name)),
    element.querySelector("img[alt]")?.getAttribute("alt"),
    own || (isField ? element.name : element.textContent),
  ];
  return brief(
    names.find((name) => name?.trim()),
    100,
  );
}

function wordsOf(element: Element): string {
  const target = is(element, "a") && element.href ? String(element.href) : "";
  const shown = target.startsWith(`${location.origin}/`) ? target.slice(location.origin.length) : target;
  return `${roleOf(element)} ${JSON.stringify(nameOf(element))}${shown && ` to ${brief(shown, 200)}`}`;
}

function stateOf(element: Element): string {
  const states: string[] = [];
  if (is(element, "select")) {
    states.push(`= ${JSON.stringify(brief([...element.selectedOptions].map(({ label }) => label).join(", "), 100))}`);
    states.push(`of ${brief([...element.options].map(({ label }) => label).join(" | "), 300)}`);
  } else if ((is(element, "input") && roleOf(element)?.endsWith("field")) || is(element, "textarea")) {
    if (element.value)
      states.push(element.type === "password" ? "filled" : `= ${JSON.stringify(brief(element.value, 200))}`);
  }
  if (element.matches(":checked, [aria-checked=true], [aria-pressed=true], [aria-selected=true]"))
    states.push("checked");
  if (element.matches("[aria-expanded=true], details[open] > summary")) states.push("expanded");
  if (element.matches(":disabled, [aria-disabled=true]")) states.push("disabled");
  return states.map((state) => ` ${state}`).join("");
}

/** Whether it was kept. */
function addLine(outline: Outline, line: string): boolean {
  if (outline.room < 0 || outline.count++ < outline.from) return false;
  outline.room -= line.length + 1;
  return outline.room >= 0 && outline.lines.push(line) > 0;
}

function endText(outline: Outline): void {
  const text = outline.text.replace(/\s+/g, " ").replace(/^[ |]+| $/g, "");
  outline.text = "";
  for (let at = 0; at < text.length && outline.room >= 0; at += 1000) addLine(outline, text.slice(at, at + 1000));
}

function addControl(outline: Outline, element: Element): void {
  const ref = outline.listed.refs.get(element) ?? `e${outline.nextRef}`;
  const words = wordsOf(element);
  if (!addLine(outline, `[${ref}] ${words}${stateOf(element)}`)) return;
  if (!outline.listed.refs.has(element)) outline.nextRef++;
  outline.listed.refs.set(element, ref);
  outline.listed.byRef.set(ref, { element: new WeakRef(element), words });
}

function childrenOf(element: Element): Iterable<Node> {
  if (is(element, "iframe")) return element.contentDocument?.body ? [element.contentDocument.body] : [];
  if (is(element, "slot") && element.assignedNodes().length > 0) return element.assignedNodes();
  if (is(element, "details") && !element.open) return element.querySelectorAll(":scope > summary");
  return element.matches("select, textarea, noscript") ? [] : (element.shadowRoot ?? element).childNodes;
}

/** `isMute` where the text has been given already, or cannot be seen. */
function walk(outline: Outline, node: Node, isMute: boolean, depth: number): void {
  if (node.nodeType === Node.TEXT_NODE && !isMute) outline.text += node.nodeValue;
  if (!isElement(node) || depth > 500) return;
  const { display, visibility } = getComputedStyle(node);
  if (display === "none") return;
  const role = visibility === "visible" ? roleOf(node) : undefined;
  const isBlock = role !== undefined || is(node, "br") || !/^(inline|contents|table-cell)/.test(display);
  if (isBlock) endText(outline);
  if (role) addControl(outline, node);
  else if (display === "table-cell") outline.text += " | ";
  else if (/^h[1-6]$/.test(node.localName)) outline.text += `${"#".repeat(Number(node.localName[1]))} `;
  else if (is(node, "img") && node.alt && !isMute) outline.text += ` (image: ${brief(node.alt, 100)}) `;
  else if (is(node, "iframe") && !node.contentDocument) outline.text += ` (frame: ${brief(node.src, 200)}) `;
  const isTold = role
    ? nameOf(node) === brief(node.innerText, 101)
    : is(node, "label") && node.control?.checkVisibility();
  for (const child of childrenOf(node)) {
    if (outline.room < 0) return;
    walk(outline, child, isMute || Boolean(isTold) || (visibility !== "visible" && !isElement(child)), depth + 1);
  }
  if (isBlock) endText(outline);
}

function snapshot(listed: Listed, given: { from: number; room: number; nextRef: number }) {
  const outline: Outline = { ...given, listed, lines: [], count: 0, text: "" };
  for (const [ref, { element }] of listed.byRef) if (!element.deref()) listed.byRef.delete(ref);
  if (document.documentElement) walk(outline, document.body ?? document.documentElement, false, 0);
  endText(outline);
  const { lines, nextRef, room } = outline;
  return { url: brief(location.href, 500), title: brief(document.title, 200), lines, nextRef, isCut: room < 0 };
}

/** A framework may reuse an element for something else, so it must also still read as it did. */
function find(listed: Listed, ref: string): Element | undefined {
  const entry = listed.byRef.get(ref);
  const element = entry?.element.deref();
  return element?.isConnected && element.ownerDocument.defaultView && wordsOf(element) === entry?.words
    ? element
    : undefined;
}

function describe(listed: Listed, { ref }: { ref: string }): { element: string; page: string } | null {
  const element = find(listed, ref);
  return element ? { element: wordsOf(element), page: brief(element.ownerDocument.URL, 500) } : null;
}

/** What would take a click there in the element's place. Undefined if nothing would. */
function obstacleAt(element: Element, x: number, y: number): string | undefined {
  let top = element.ownerDocument.elementFromPoint(x, y);
  for (let inner = top; inner; inner = inner === top ? null : inner) {
    top = inner;
    inner = top.shadowRoot?.elementFromPoint(x, y) ?? top;
  }
  for (let hit: Node | null = top; hit; hit = parentOf(hit)) {
    if (hit === element || (isElement(hit) && is(hit, "label") && hit.control === element)) return undefined;
    if (isElement(hit) && (is(hit, "iframe") || (roleOf(hit) ?? "clickable") !== "clickable")) break;
  }
  return top ? `<${top.localName}> ${JSON.stringify(nameOf(top))}` : "the edge of the window";
}

function parentOf(node: Node): Node | null {
  if (isElement(node) && node.assignedSlot) return node.assignedSlot;
  return "host" in node && node.nodeType === Node.DOCUMENT_FRAGMENT_NODE && node.host instanceof Element
    ? node.host
    : node.parentNode;
}

/** The point in the top window, if the element gets a click there. */
function reach(element: Element, x: number, y: number): { x: number; y: number } | Refusal {
  const frame = element.ownerDocument.defaultView?.frameElement;
  const obstacle = obstacleAt(element, x, y);
  if (obstacle) return { refusal: `is behind ${obstacle}` };
  if (!frame) return { x: x - (visualViewport?.offsetLeft ?? 0), y: y - (visualViewport?.offsetTop ?? 0) };
  const [{ left, top }, { paddingLeft, paddingTop }] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
  const [inX, inY] = [
    frame.clientLeft + Number.parseFloat(paddingLeft),
    frame.clientTop + Number.parseFloat(paddingTop),
  ];
  return reach(frame, x + left + inX, y + top + inY);
}

function aim(listed: Listed, { ref }: { ref: string }): { x: number; y: number } | Refusal {
  const element = find(listed, ref);
  if (!element) return { refusal: "has changed" };
  if (element.matches(":disabled")) return { refusal: "is disabled" };
  if (is(element, "select")) return { refusal: "takes its choice from browser_type" };
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const labels = is(element, "input") ? [...(element.labels ?? [])] : [];
  const boxes = [element, ...labels].flatMap((each) => [...each.getClientRects()].slice(0, 3));
  const tries = boxes.flatMap(({ left, top, width, height }) =>
    [0.5, 0.1, 0.9].map((part) => reach(element, left + width * part, top + height * part)),
  );
  return tries.find((each) => "x" in each) ?? tries[0] ?? { refusal: "is hidden" };
}

/** Selects what is there, for typing to replace. A control that takes no keys gets its value at once. */
function fill(listed: Listed, { ref, text }: { ref: string; text: string }): { isSet: boolean } | Refusal {
  const element = find(listed, ref);
  if (!element || !isElement(element)) return { refusal: "has changed" };
  const isPicked = is(element, "input") && /^(date|time|datetime-local|month|week|color|range)$/.test(element.type);
  if (!element.matches(":read-write, select:enabled") && !(isPicked && element.matches(":enabled:not([readonly])"))) {
    return { refusal: "takes no text" };
  }
  element.focus();
  if (!element.matches(":focus")) return { refusal: "cannot get the focus" };
  if (is(element, "select")) {
    const options = [...element.options].filter(({ disabled }) => !disabled);
    const option = options.find(({ label }) => label === text) ?? options.find(({ value }) => value === text);
    if (!option) return { refusal: "has no such option" };
    element.selectedIndex = option.index;
  } else if (isPicked) {
    const before = element.value;
    element.value = text;
    if (element.value !== text.replace(/^#.*/, (colour) => colour.toLowerCase())) {
      element.value = before;
      return { refusal: "does not take that value. Dates are written 2030-12-31, times 23:59 and colours #rrggbb" };
    }
  } else {
    if (is(element, "input") || is(element, "textarea")) element.select();
    else element.ownerDocument.getSelection()?.selectAllChildren(element);
    return { isSet: false };
  }
  for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }));
  return { isSet: true };
}

export const IN_PAGE = { snapshot, describe, aim, fill };

export const SOURCE = [
  ...[is, isElement, brief, roleOf, nameOf, wordsOf, stateOf, addLine, endText, addControl, childrenOf, walk],
  ...[find, obstacleAt, parentOf, reach, ...Object.values(IN_PAGE)],
].join("\n");
