// The document's values beside the page, and the details of the selected one.

import { byId, element } from "./shared.js";

const percent = (share) => `${Math.floor(share * 100)}%`;
const stateOf = (cited) => (cited.needs_review ? "doubt" : cited.source === "correction" ? "checked" : "sure");
const scoreOf = (cited) => element("span", "score", stateOf(cited) === "checked" ? "✓" : percent(cited.confidence));

/**
 * The places that can be selected, in rows: single values, lists as a whole, and their items' values.
 * `draft` names an item that is being added, and that is stored with its first value.
 */
export function rowsOf(fields, draft) {
  return fields.flatMap((field) => {
    if (!field.is_list) return [[{ field, wanted: field, path: field.name, cited: field.rows[0][0] }]];
    const columns = field.items.length ? field.items : [field];
    const rowAt = (index, citations) => columns.map((wanted, column) => ({
      field, wanted, index, isNew: !citations, cited: citations?.[column],
      path: `${field.name}[${index}]${wanted === field ? "" : `.${wanted.name}`}`,
    }));
    const rows = field.rows.map((citations, index) => rowAt(index, citations));
    if (draft?.name === field.name) rows.splice(draft.index, 0, rowAt(draft.index));
    return [[{ field, wanted: field, path: field.name, cited: field.if_empty, isWholeList: true }], ...rows];
  });
}

export function showFields(rows, select) {
  const parts = [];
  for (const row of rows) {
    const [{ field, index, isWholeList }] = row;
    if (index === undefined) parts.push(fieldRow(row[0]));
    else parts.at(-1).append(element("tr", "", ...row.map(itemCell)));
    if (isWholeList) {
      const headers = field.items.map((each) => element("th", each.type, each.name));
      parts.push(element("table", "", element("tr", "", ...headers)));
    }
    for (const place of row) place.element.onclick = () => select(place);
  }
  byId("fields").replaceChildren(...parts.filter((each) => each.rows?.length !== 1));
}

function valueOf(cited) {
  return cited?.value == null ? element("span", "value none", "none") : element("bdi", "value", cited.value);
}

function fieldRow(place) {
  const { field, cited } = place;
  const count = `${field.rows.length} item${field.rows.length === 1 ? "" : "s"}`;
  place.element = element(
    "div", `field ${cited ? stateOf(cited) : ""}`,
    element("span", "name", field.name),
    cited ? valueOf(cited) : element("span", "value none", count),
    cited && scoreOf(cited),
    cited?.reason && element("span", "reason", cited.reason),
  );
  place.element.dataset.path = place.path;
  return place.element;
}

function itemCell(place) {
  const state = place.cited ? stateOf(place.cited) : "new";
  place.element = element("td", `${place.wanted.type} ${state}`, valueOf(place.cited));
  if (!place.isNew) place.element.dataset.path = place.path;
  return place.element;
}

export function showDetails(place, takeAlternative) {
  const { cited, field, wanted, index } = place;
  byId("fields").querySelector(".selected")?.classList.remove("selected");
  place.element.classList.add("selected");
  const item = index === undefined ? "" : `, ${place.isNew ? "new item" : `item ${index + 1}`}`;
  const facts = [
    cited?.text && `Printed as “${cited.text}”`,
    cited?.page_index != null && `page ${cited.page_index + 1}`,
    cited && (stateOf(cited) === "checked" ? "checked" : `${percent(cited.confidence)} sure`),
  ];
  const alternatives = (cited?.alternatives ?? []).slice(0, 9).map((each, at) => {
    const button = element(
      "button", "alternative",
      element("kbd", "", `${at + 1}`), element("bdi", "", each.value), element("small", "", percent(each.confidence)),
    );
    button.onclick = () => takeAlternative(at);
    return button;
  });
  byId("details").replaceChildren(
    element("h2", "", `${field.name}${item}${wanted === field ? "" : `: ${wanted.name}`}`,
      element("small", "", wanted.description)),
    element("p", "facts", facts.filter(Boolean).join(" · ")),
    element("p", "reason", cited?.reason),
    element("div", "alternatives", ...alternatives),
  );
  place.element.scrollIntoView({ block: "nearest" });
}

export function typingHint(wanted) {
  if (wanted.choices.length) return `One of ${wanted.choices.join(", ")}`;
  const hints = { number: "With a decimal point, as in 1234.50", date: "As in 2026-03-31", boolean: "Yes or no" };
  return hints[wanted.type] ?? "";
}
