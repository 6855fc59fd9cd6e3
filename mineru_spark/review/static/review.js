// What the reviewer can do, and the keys and buttons that do it.

import { rowsOf, showDetails, showFields, typingHint } from "./fields.js";
import * as page from "./page.js";
import { byId, call, say } from "./shared.js";

const editor = byId("editor"), typed = byId("typed");
const button = (name) => document.querySelector(`[data-do=${name}]`);
// The server's last answer, its values in rows, and the selected one.
let view = null, rows = [], selected = null;
// The steps that wait for the one under way, so that a fast typist loses no key. Null when none is under way.
let waiting = null;

function notice(title, text) {
  [byId("document").hidden, byId("notice").hidden, button("sure").hidden] = [true, false, true];
  [byId("notice-title").textContent, byId("notice-text").textContent] = [title, text];
  byId("doc-id").textContent = byId("progress").textContent = "";
}

function show(answer, path) {
  const isOther = answer.position !== view?.position || !view.document, shown = answer.document;
  view = answer;
  byId("name").textContent = view.name;
  [button("previous").disabled, button("next").disabled] = [!view.can_go_back, !shown];
  button("undo").disabled = !view.can_undo;
  if (!shown) {
    notice(view.with_sure ? "That was the last document" : "No more documents need review",
      "Your decisions are saved. Finish puts them into the tables.");
    button("sure").hidden = view.with_sure;
    return;
  }
  [byId("document").hidden, byId("notice").hidden] = [false, true];
  byId("doc-id").replaceChildren(Object.assign(document.createElement("bdi"), { textContent: shown.doc_id }));
  byId("doc-id").title = shown.doc_id;
  byId("progress").textContent = `Document ${view.position + 1}${view.position < view.in_doubt ? ` of ${view.in_doubt}` : ""}`;
  Object.assign(byId("document-error"), { hidden: !shown.error, textContent: shown.error });
  if (isOther) page.openDocument(view.position, shown);
  page.stopChoosing();
  layOut();
  const places = rows.flat(), doubts = places.filter(isInDoubt);
  byId("left").textContent = doubts.length ? `${doubts.length} to check` : "Nothing left in doubt";
  const near = (place) => path?.startsWith(`${place.path}[`);
  select(places.find((place) => place.path === path) ?? places.find(near) ?? doubts[0] ?? places[0]);
}

const isInDoubt = (place) => place.cited?.needs_review;

function layOut(draft) {
  rows = rowsOf(view.document.fields, draft);
  showFields(rows, (place) => run(() => select(place)));
}

function select(place) {
  if (!place.isNew && rows.flat().some((each) => each.isNew)) layOut(); // a new item that got no value is dropped
  selected = rows.flat().find((each) => each.path === place.path && !each.isNew === !place.isNew) ?? rows[0][0];
  closeEditor();
  button("add").hidden = !selected.field.is_list;
  button("remove").hidden = selected.index === undefined;
  showDetails(selected, (at) => run(() => decide("alternative", { alternative: at })));
  page.mark(selected.cited);
}

function move(across, down) {
  const at = rows.findIndex((row) => row.includes(selected)), row = rows[at + down] ?? rows[at];
  select(row[Math.min(Math.max(rows[at].indexOf(selected) + across, 0), row.length - 1)]);
}

function closeEditor() {
  typed.blur();
  [editor.hidden, byId("actions").hidden] = [true, false];
}

/** Goes to another document. Keys that were pressed before it shows are dropped, as they would decide unseen. */
async function open(method, path) {
  document.body.classList.add("loading");
  const answer = await call(method, path).finally(() => document.body.classList.remove("loading"));
  if (answer.position !== view?.position || !view.document) waiting.length = 0;
  show(answer, answer.path);
}

function send(action, more) {
  const decision = { action, version: view.document.version, path: selected.path, is_new: !!selected.isNew, ...more };
  return call("POST", `documents/${view.position}`, decision);
}

/** Stores a decision about the selected value, and goes to the next one in doubt. */
async function decide(action, more) {
  show(await send(action, more), selected.path);
  const places = rows.flat(), at = places.indexOf(selected);
  if (action !== "remove") select([...places.slice(at), ...places].find(isInDoubt) ?? selected);
}

function add() {
  const { field, index, isNew } = selected;
  if (!field.is_list || isNew) return;
  layOut({ name: field.name, index: index === undefined ? (selected.cited ? 0 : field.rows.length) : index + 1 });
  select(rows.flat().find((place) => place.isNew));
}

/** A list as a whole has no value, so one that is given for it starts a new item. */
function selectSingleValue() {
  if (selected.isWholeList) add();
}

const leaveDraft = () => select(rows.flat().find((place) => place.path === selected.field.name));

// These need a document.
const valueActions = {
  accept: () => selected.isNew || decide("accept"),
  absent: () => (selected.isNew ? leaveDraft() : decide("absent")),
  remove: () => (selected.isNew ? leaveDraft() : selected.index !== undefined && decide("remove")),
  add,
  async acceptDocument() {
    if (!editor.hidden || page.isChoosing()) throw new Error("Save the value that you began, or cancel it with Esc.");
    show(await send("accept_document", { path: "" }), selected.path);
    await actions.next();
  },
  type() {
    selectSingleValue();
    page.stopChoosing();
    [editor.hidden, byId("actions").hidden] = [false, true];
    byId("typing-hint").textContent = typingHint(selected.wanted);
    typed.value = selected.cited?.value ?? "";
    typed.focus();
    typed.select();
  },
  words: page.startChoosing,
  useWords() {
    selectSingleValue();
    return decide("words", { words: page.chosenWords() });
  },
  cancel: () => (page.isChoosing() ? page.stopChoosing() : selected.isNew && leaveDraft()),
  next: () => open("GET", `documents/${view.position + 1}`),
  previousPage: () => page.turn(-1),
  nextPage: () => page.turn(1),
  zoom: page.zoom,
};
const actions = {
  ...valueActions,
  previous: () => view.can_go_back && open("GET", `documents/${view.position - 1}`),
  undo: () => open("POST", "undo"),
  sure: () => !view.document && open("POST", "sure"),
  help: () => (byId("help").open ? byId("help").close() : byId("help").showModal()),
  async finish() {
    const { decisions } = await call("POST", "finish");
    view = null;
    for (const each of document.querySelectorAll("button")) each.disabled = true;
    notice("Finished", `Decisions saved: ${decisions}. The command now puts them into the tables. You can close this page.`);
  },
};

const KEYS = {
  Enter: "accept", A: "acceptDocument", e: "type", w: "words", x: "absent", i: "add", d: "remove", u: "undo",
  n: "next", p: "previous", PageDown: "nextPage", PageUp: "previousPage", z: "zoom", s: "sure", F: "finish",
  Escape: "cancel", "?": "help",
};
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function act(name) {
  if (name === "finish" || (view && (view.document || !(name in valueActions)))) return actions[name]();
}

const saveTyped = () => decide("type", { text: typed.value });

function press({ key, shiftKey }) {
  if (!editor.hidden) { // the key was pressed before the editor opened
    if (key.length === 1) typed.setRangeText(key, typed.selectionStart, typed.selectionEnd, "end");
    return key === "Enter" ? saveTyped() : key === "Escape" && closeEditor();
  }
  // Caps Lock must not turn a letter into the command that needs Shift.
  if (key.length === 1) key = shiftKey ? key.toUpperCase() : key.toLowerCase();
  if (view?.document && page.isChoosing()) {
    if (key in ARROWS) return page.moveCursor(...ARROWS[key], shiftKey);
    if (key === " ") return page.toggleWord();
    if (key === "Enter") return act("useWords");
  }
  if (view?.document && key in ARROWS) return move(...ARROWS[key]);
  if (view?.document && selected.cited?.alternatives[key - 1]) return decide("alternative", { alternative: key - 1 });
  if (key in KEYS) return act(KEYS[key]);
}

/** Runs steps one after another. One that fails says why, and drops those behind it. */
async function run(step) {
  if (waiting) return void waiting.push(step);
  waiting = [step];
  document.body.ariaBusy = "true";
  say("");
  try {
    while (waiting.length) await waiting.shift()();
  } catch (error) {
    say(error.message);
  }
  waiting = null;
  document.body.ariaBusy = "false";
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (byId("help").open || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target === typed && !waiting) return void (key === "Escape" && closeEditor());
  if (target.tagName === "BUTTON" && (key === "Enter" || key === " ")) return;
  if (key.length > 1 && !(key in KEYS || key in ARROWS)) return;
  event.preventDefault();
  if (target.tagName === "BUTTON") target.blur();
  // A key that is held down may move, but must not decide.
  if (!event.repeat || key in ARROWS) run(() => press(event));
});
// A clicked button takes no focus, so that Enter still accepts.
document.addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
document.addEventListener("click", (event) => {
  const name = event.target.closest("[data-do]")?.dataset.do;
  // The second half of a double click would accept the next document unseen.
  if (name && !(event.detail > 1 && name.startsWith("accept"))) run(() => act(name));
});
// Enter must use the clicked words, and not what the editor held.
byId("page").addEventListener("click", () => page.isChoosing() && closeEditor());
editor.addEventListener("submit", (event) => {
  event.preventDefault();
  run(saveTyped);
});
run(() => open("GET", "current").catch((error) => notice("The documents could not be loaded", `${error.message} Load the page again.`)));
