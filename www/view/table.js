// A list of any length, of which only the rows in sight exist.

import { make, setChildren } from "../dom.js";
import { untilReleased } from "./press.js";

/** @typedef {import("#core").TableHead} TableHead */

const ROW_HEIGHT = 24;
const SPARE_ROWS = 12;
/** A list shorter than this needs no filter. */
const FILTERED_FROM = 9;
/** The row of the columns' titles. */
const HEAD_ROW = -1;

export class Table {
  #id;
  #host;
  /** @type {TableHead | undefined} */
  #head;
  #asked = 0;
  /** Where the keys are. The focus stays on the list as a whole, since its rows come and go. */
  #active = { row: 0, column: 0 };
  /** The rows in sight, by what they show. @type {Map<string, HTMLElement>} */
  #drawn = new Map();
  #title = make("h2");
  #count = make("span", { className: "note" });
  #filter = make("input", { type: "search", placeholder: "Filter" });
  #columns = make("div", { className: "head" });
  #rows = make("div", { className: "rows" });
  #scroller = make(
    "div",
    { className: "scroller", tabIndex: 0, role: "group", onscroll: () => this.#fill() },
    this.#columns,
    this.#rows,
  );

  /**
   * @param {import("#core").TableId} id
   * @param {import("./widgets.js").Host} host
   */
  constructor(id, host) {
    this.#id = id;
    this.#host = host;
    this.#filter.oninput = () => host.dispatch({ filter: [id, this.#filter.value] });
    this.#scroller.onkeydown = (event) => this.#press(event);
    this.#scroller.addEventListener("focusin", ({ target }) => this.#takeFocus(/** @type {HTMLElement} */ (target)));
    const csv = make("button", { className: "button", title: "Export as CSV" }, "CSV");
    csv.dataset.csv = id;
    const caption = make("div", { className: "caption" }, this.#title, this.#count, this.#filter, csv);
    this.element = make("section", { className: "table" }, caption, this.#scroller);
    this.element.dataset.table = id;
  }

  /** @param {TableHead} head */
  update(head) {
    const previous = this.#head;
    this.#head = head;
    this.#title.textContent = this.#scroller.ariaLabel = head.title;
    this.#count.textContent = head.rows === head.total ? `${head.total}` : `${head.rows} of ${head.total}`;
    Object.assign(this.#filter, {
      hidden: head.total < FILTERED_FROM && !head.filter,
      ariaLabel: `Filter ${head.title}`,
    });
    if (document.activeElement !== this.#filter) this.#filter.value = head.filter;
    const track = (/** @type {import("#core").Column} */ { is_number, width }, /** @type {number} */ place) =>
      is_number || (width < 8 && place > 0)
        ? `${Math.min(width, 22) + 0.5}ch`
        : `minmax(min(${width + 0.5}ch, var(--narrowest-text)), ${Math.min(width, 70)}fr)`;
    this.element.style.setProperty("--columns", head.columns.map(track).join(" "));
    this.element.style.setProperty("--letters", String(head.columns.reduce((sum, { width }) => sum + width + 3, 0)));
    if (JSON.stringify([head.columns, head.sort]) !== JSON.stringify([previous?.columns, previous?.sort]))
      this.#drawColumns(head);
    this.element.style.setProperty("--rows", String(head.rows));
    this.#rows.style.height = `${head.rows * ROW_HEIGHT}px`;
    const hasMoved = head.current !== null && head.current !== previous?.current;
    this.#active.row = Math.min((hasMoved ? head.current : null) ?? this.#active.row, head.rows - 1);
    // Scrolling needs a layout, which can wait until all panels have been changed.
    queueMicrotask(() => {
      if (hasMoved) this.#scrollTo(this.#active.row);
      this.#fill();
    });
  }

  /** @param {TableHead} head */
  #drawColumns({ columns, sort }) {
    const buttons = columns.map(({ title, is_number }) => {
      const mark = sort?.[0] === title ? (sort[1] ? "↓" : "↑") : "";
      const onclick = () => this.#host.dispatch({ sort: [this.#id, title] });
      const className = is_number ? "number" : "";
      return make("button", { className, title: `Sort by ${title}`, tabIndex: -1, onclick }, mark + title);
    });
    this.#columns.replaceChildren(...buttons);
  }

  /** @param {HTMLElement} target What was clicked or tabbed to. */
  #takeFocus(target) {
    if (target === this.#scroller) return;
    const column = [...this.#columns.children].indexOf(target);
    this.#active = column < 0 ? { row: Number(target.dataset.row), column: 0 } : { row: HEAD_ROW, column };
    this.#scroller.focus({ preventScroll: true });
    this.#markActive();
  }

  #markActive() {
    const { row, column } = this.#active;
    const active = row === HEAD_ROW ? this.#columns.children[column] : this.#rows.querySelector(`[data-row="${row}"]`);
    const id = `active-in-${this.#id}`;
    for (const element of this.#scroller.querySelectorAll(".active")) {
      element.classList.remove("active");
      element.removeAttribute("id");
    }
    if (!active) return this.#scroller.removeAttribute("aria-activedescendant");
    active.classList.add("active");
    active.id = id;
    this.#scroller.setAttribute("aria-activedescendant", id);
  }

  /**
   * Left and right move only among the titles, so that in the rows they still step through the phases.
   * @param {KeyboardEvent} event
   */
  #press(event) {
    if (!this.#head || event.ctrlKey || event.metaKey || event.altKey) return;
    const { row, column } = this.#active;
    const [lastRow, lastColumn] = [this.#head.rows - 1, this.#head.columns.length - 1];
    const page = Math.max(1, Math.floor(this.#scroller.clientHeight / ROW_HEIGHT) - 2);
    /** @type {Record<string, number | undefined>} */
    const rows = {
      ArrowUp: Math.max(row - 1, HEAD_ROW),
      ArrowDown: row + 1,
      PageUp: Math.max(row - page, 0),
      PageDown: row + page,
      Home: 0,
      End: lastRow,
    };
    /** @type {Record<string, number | undefined>} */
    const columns = row === HEAD_ROW ? { ArrowLeft: Math.max(column - 1, 0), ArrowRight: column + 1 } : {};
    const { key } = event;
    if (key === "Enter" || key === " ") this.#act();
    else if (!(key in rows || key in columns)) return;
    event.preventDefault();
    event.stopPropagation();
    this.#active = { row: Math.min(rows[key] ?? row, lastRow), column: Math.min(columns[key] ?? column, lastColumn) };
    this.#showActive();
  }

  #showActive() {
    const [{ row, column }, { scrollTop, clientHeight }] = [this.#active, this.#scroller];
    const top = row * ROW_HEIGHT;
    if (row === HEAD_ROW) this.#columns.children[column].scrollIntoView({ block: "nearest", inline: "nearest" });
    else this.#scroller.scrollTop = Math.min(top, Math.max(scrollTop, top + 2 * ROW_HEIGHT - clientHeight));
    this.#markActive();
  }

  /** The active row is asked for, as it may not have been drawn yet. */
  async #act() {
    const { row, column } = this.#active;
    if (row === HEAD_ROW) return /** @type {HTMLElement} */ (this.#columns.children[column]).click();
    const action = (await this.#ask(row, 1))?.[0]?.action;
    if (action) this.#host.dispatch(action);
  }

  /**
   * @param {number} first
   * @param {number} count
   */
  #ask(first, count) {
    return this.#host
      .core()
      ?.call("rows", this.#id, first, count)
      .catch(() => undefined);
  }

  /** @param {number} row */
  #scrollTo(row) {
    const [top, { scrollTop, clientHeight }] = [row * ROW_HEIGHT, this.#scroller];
    if (top < scrollTop || top + 2 * ROW_HEIGHT > scrollTop + clientHeight)
      this.#scroller.scrollTop = top - clientHeight / 3;
  }

  async #fill() {
    const [head, asked] = [this.#head, ++this.#asked];
    this.element.ariaBusy = "true";
    const first = Math.max(0, Math.floor(this.#scroller.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const count = Math.ceil(innerHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
    const rows = await this.#ask(first, count);
    await untilReleased();
    if (asked !== this.#asked) return;
    this.element.ariaBusy = null;
    if (!head || !rows) return;
    this.#showRows(head, rows, first);
    this.#markActive();
  }

  /**
   * Rows that have not changed stay, so that the one under the pointer keeps still while a dump is read.
   * @param {TableHead} head
   * @param {import("#core").Row[]} rows
   * @param {number} first
   */
  #showRows(head, rows, first) {
    const previous = this.#drawn;
    this.#drawn = new Map();
    const alignment = head.columns.map(({ is_number }) => is_number);
    for (const [offset, row] of rows.entries()) {
      const index = first + offset;
      const key = JSON.stringify([index, index === head.current, alignment, { ...row, bar: 0 }]);
      const element = previous.get(key) ?? this.#drawRow(head, row, index);
      element.style.setProperty("--share", `${row.bar * 100}%`);
      this.#drawn.set(key, element);
    }
    setChildren(this.#rows, [...this.#drawn.values()]);
  }

  /**
   * @param {TableHead} head
   * @param {import("#core").Row} row
   * @param {number} place
   */
  #drawRow({ columns, current }, { cells, action, dim }, place) {
    const spans = cells.map(({ text, whole, fill }, column) => {
      const className = `${columns[column]?.is_number ? "number" : ""} ${fill && `filled ${fill}`}`;
      return make("span", { className, title: whole ?? (text.length > 7 ? text : "") }, text);
    });
    const element = make(
      action ? "button" : "div",
      { className: dim ? "row dim" : "row", tabIndex: -1, ariaCurrent: String(place === current) },
      ...spans,
    );
    if (action) element.onclick = () => this.#host.dispatch(action);
    element.dataset.row = String(place);
    element.style.top = `${place * ROW_HEIGHT}px`;
    return element;
  }
}
