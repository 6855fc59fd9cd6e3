// One page of the document: its picture or its text, the selected value's box, and the choosing of words.

import { byId, call, element, say } from "./shared.js";

const sheet = byId("page");
let position, indexes = [], index = null, words = [], marked = null, loading = Promise.resolve();
// The word that the keys move, or null. Each chosen word is [page, position there, text], under a key of the first two.
let cursor = null;
const chosen = new Map();

export const isChoosing = () => cursor !== null || chosen.size > 0;
const inOrder = () => [...chosen.values()].sort((a, b) => a[0] - b[0] || a[1] - b[1]);

/** The chosen words as the server takes them. With none chosen, that is the one under the cursor. */
export function chosenWords() {
  return chosen.size ? inOrder().map((word) => word.slice(0, 2)) : cursor === null ? [] : [[index, cursor]];
}

export function openDocument(newPosition, shown) {
  [position, indexes, index, marked] = [newPosition, shown.pages, null, null];
  stopChoosing();
  if (indexes.length) return void turnTo(shown.first_page);
  draw({ words: [], note: "The document has no pages." });
}

export function turn(step) {
  return turnTo(indexes[indexes.indexOf(index) + step]);
}

function turnTo(wanted) {
  if (wanted === index || !indexes.includes(wanted)) return loading;
  const asked = position, hadCursor = cursor !== null;
  [index, cursor] = [wanted, null];
  // Until the new page is there, the old one must not pass for it.
  draw({ words: [], note: "" });
  loading = call("GET", `documents/${asked}/pages/${wanted}`).then(async (page) => {
    const picture = page.picture && Object.assign(element("img", ""), { src: page.picture, alt: "The page" });
    await picture?.decode();
    if (asked !== position || wanted !== index) return;
    if (hadCursor && page.words.length) cursor = 0;
    draw(page, picture);
  }).catch((error) => say(error.message));
  return loading;
}

function place(made, [x0, y0, x1, y1]) {
  const sides = { left: x0, top: y0, width: x1 - x0, height: y1 - y0 };
  for (const [side, share] of Object.entries(sides)) made.style[side] = `${share * 100}%`;
  return made;
}

function draw(page, picture) {
  words = page.words;
  sheet.className = picture ? "picture" : words.length ? "text" : "";
  sheet.replaceChildren(picture || "");
  let row = sheet;
  words.forEach((word, at) => {
    word.element = element("span", `word ${word.gap}`, picture ? "" : word.text);
    Object.assign(word.element.dataset, { at, text: word.text });
    if (picture) return word.box && sheet.append(place(word.element, word.box));
    if (word.gap === "row") sheet.append(row = Object.assign(element("p", ""), { dir: "auto" }));
    row.append(word.element, " ");
  });
  byId("page-note").textContent = page.note ? `${page.note}${words.length ? " This is its stored text." : ""}` : "";
  byId("page-number").textContent = indexes.length ? `Page ${index + 1} of ${indexes.at(-1) + 1}` : "";
  document.querySelector("[data-do=previousPage]").disabled = !indexes.length || index === indexes[0];
  document.querySelector("[data-do=nextPage]").disabled = !indexes.length || index === indexes.at(-1);
  drawMark();
  drawChoice();
}

/** Shows where a citation's value is printed. */
export function mark(cited) {
  marked = cited;
  if (!isChoosing()) turnTo(cited?.page_index);
  drawMark();
}

/** The words of the marked value: those in its box, or else the first that spell its text. */
function markedWords() {
  if (!marked?.text || marked.page_index !== index) return [];
  if (marked.bbox) {
    const [x0, y0, x1, y1] = marked.bbox, middle = (box) => (box[1] + box[3]) / 2;
    return words.filter(({ box }) => box && box[0] < x1 && x0 < box[2] && y0 <= middle(box) && middle(box) <= y1);
  }
  const text = marked.text.replace(/\s+/g, "");
  const start = words.map((word) => word.text).join("").indexOf(text);
  let end = 0;
  return words.filter((word) => (end += word.text.length) > start && start >= 0 && end - word.text.length < start + text.length);
}

function drawMark() {
  sheet.querySelector("#box")?.remove();
  for (const each of sheet.querySelectorAll(".marked")) each.classList.remove("marked");
  if (sheet.className === "text") markedWords().forEach((word) => word.element.classList.add("marked"));
  else if (sheet.className && marked?.bbox && marked.page_index === index) {
    sheet.append(Object.assign(place(element("div", "marked"), marked.bbox), { id: "box" }));
  }
  sheet.querySelector(".marked")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function drawChoice() {
  for (const each of sheet.querySelectorAll(".chosen, .cursor")) each.classList.remove("chosen", "cursor");
  for (const [page, at] of chosen.values()) if (page === index) words[at]?.element.classList.add("chosen");
  words[cursor]?.element.classList.add("cursor");
  byId("chosen").hidden = !isChoosing();
  byId("chosen-text").textContent = inOrder().map((word) => word[2]).join(" ") || (words[cursor]?.text ?? "");
}

function choose(at) {
  chosen.set(`${index} ${at}`, [index, at, words[at].text]);
}

export function toggleWord(at = cursor) {
  if (at !== null && !chosen.delete(`${index} ${at}`)) choose(at);
  drawChoice();
}

export async function startChoosing() {
  await loading;
  if (!words.length) throw new Error("This page has no words to choose.");
  cursor = Math.max(0, words.indexOf(markedWords()[0]));
  moveCursor(0, 0);
}

export function stopChoosing() {
  cursor = null;
  chosen.clear();
  drawChoice();
}

/** Moves along the text or to the nearest word above or below. `extend` chooses the words on the way. */
export function moveCursor(across, down, extend) {
  if (!words.length) return;
  const from = cursor ?? 0;
  cursor = down ? nearest(from, down) : Math.min(Math.max(from + across, 0), words.length - 1);
  if (extend) [from, cursor].forEach(choose);
  drawChoice();
  words[cursor].element.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function nearest(from, down) {
  const own = words[from].element.getBoundingClientRect();
  let best = from, least = Infinity;
  words.forEach((word, at) => {
    const other = word.element.getBoundingClientRect();
    const ahead = down * (other.top + other.bottom - own.top - own.bottom) / 2;
    const distance = ahead + Math.max(0, other.left - own.right, own.left - other.right) + Math.abs(other.left - own.left) / 100;
    if (other.height && ahead > own.height / 2 && distance < least) [best, least] = [at, distance];
  });
  return best;
}

export function zoom() {
  byId("scroller").classList.toggle("zoomed");
  drawMark();
}

sheet.addEventListener("click", (event) => {
  if (!event.target.dataset.at) return;
  const at = Number(event.target.dataset.at), from = cursor ?? at;
  cursor = at;
  if (!event.shiftKey) toggleWord(at);
  else for (let each = Math.min(from, at); each <= Math.max(from, at); each++) choose(each);
  if (!chosen.size) cursor = null;
  drawChoice();
});
