// A list of any length, of which only the rows in sight exist.

import { make } from "../dom.js";

/** @typedef {import("#core").TableHead} TableHead */

const ROW_HEIGHT = 24;
const SPARE_ROWS = 12;
/** A list shorter than this needs no filter. */
const FILTERED_FROM = 9;

export class Table {
  #id;
  #host;
  /** @type {TableHead | undefined} */
  #head;
  #asked = 0;
  #title = make("h2");
  #count = make("span", { className: "note" });
  #filter = make("input", { type: "search", placeholder: "Filter" });
  #columns = make("div", { className: "head" });
  #rows = make("div", { className: "rows" });
  #scroller = make(
    "div",
    { className: "scroller", tabIndex: 0, onscroll: () => this.#fill() },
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
    this.#title.textContent = head.title;
    this.#count.textContent = head.rows === head.total ? `${head.total}` : `${head.rows} of ${head.total}`;
    Object.assign(this.#filter, {
      hidden: head.total < FILTERED_FROM && !head.filter,
      ariaLabel: `Filter ${head.title}`,
    });
    if (document.activeElement !== this.#filter) this.#filter.value = head.filter;
    const track = (/** @type {import("#core").Column} */ { is_number, width }, /** @type {number} */ place) =>
      is_number || (width < 8 && place > 0)
        ? `${Math.min(width, 22) + 0.5}ch`
        : `minmax(${Math.min(width, 7)}ch, ${Math.min(width, 70)}fr)`;
    this.element.style.setProperty("--columns", head.columns.map(track).join(" "));
    this.element.style.setProperty("--letters", String(head.columns.reduce((sum, { width }) => sum + width + 3, 0)));
    if (JSON.stringify([head.columns, head.sort]) !== JSON.stringify([previous?.columns, previous?.sort]))
      this.#drawColumns(head);
    this.element.style.setProperty("--rows", String(head.rows));
    this.#rows.style.height = `${head.rows * ROW_HEIGHT}px`;
    // Scrolling needs a layout, which can wait until all panels have been changed.
    queueMicrotask(() => {
      if (head.current !== null && head.current !== previous?.current) this.#scrollTo(head.current);
      this.#fill();
    });
  }

  /** @param {TableHead} head */
  #drawColumns({ columns, sort }) {
    const focused = [...this.#columns.children].findIndex((button) => button === document.activeElement);
    const buttons = columns.map(({ title, is_number }) => {
      const mark = sort?.[0] === title ? (sort[1] ? "↓" : "↑") : "";
      const onclick = () => this.#host.dispatch({ sort: [this.#id, title] });
      return make("button", { className: is_number ? "number" : "", title: `Sort by ${title}`, onclick }, mark + title);
    });
    this.#columns.replaceChildren(...buttons);
    buttons[focused]?.focus();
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
    const rows = await this.#host
      .core()
      ?.call("rows", this.#id, first, count)
      .catch(() => undefined);
    if (asked !== this.#asked) return;
    this.element.ariaBusy = null;
    if (!head || !rows) return;
    const focused = this.#rows.contains(document.activeElement) && document.activeElement?.getAttribute("data-row");
    this.#rows.replaceChildren(...rows.map((row, place) => this.#drawRow(head, row, first + place)));
    if (focused)
      /** @type {HTMLElement | null} */ (this.#rows.querySelector(`[data-row="${focused}"]`))?.focus({
        preventScroll: true,
      });
  }

  /**
   * @param {TableHead} head
   * @param {import("#core").Row} row
   * @param {number} place
   */
  #drawRow({ columns, current }, { cells, action, dim, bar }, place) {
    const spans = cells.map(({ text, fill }, column) => {
      const className = `${columns[column]?.is_number ? "number" : ""} ${fill && `filled ${fill}`}`;
      return make("span", { className, title: text.length > 12 ? text : "" }, text);
    });
    const element = make(
      action ? "button" : "div",
      { className: dim ? "row dim" : "row", ariaCurrent: String(place === current) },
      ...spans,
    );
    if (action) element.onclick = () => this.#host.dispatch(action);
    element.dataset.row = String(place);
    element.style.top = `${place * ROW_HEIGHT}px`;
    element.style.setProperty("--share", `${bar * 100}%`);
    return element;
  }
}
