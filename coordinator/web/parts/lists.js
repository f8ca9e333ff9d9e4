// Lists that the server searches, sorts and pages, so that a screen loads the same at any size.

import { withQuery } from "../core/api.js";
import { useGet } from "../core/data.js";
import { lastVisit, route, setQuery } from "../core/route.js";
import { html, useEffect, useRef } from "../core/view.js";
import { choice, field } from "./controls.js";
import { icon } from "./icons.js";

export const PAGE_SIZE = 48;
const TYPING_MS = 200;

/** The page that the address asks for. @param {string} path @param {Attributes} [filter] */
export function useList(path, filter) {
  const { query } = route.use();
  const list = useGet(withQuery(path, { ...query, ...filter, limit: PAGE_SIZE }));
  const total = list.data?.total;
  useEffect(() => {
    // The last page's last items have gone.
    if (Number(query.offset) > 0 && total <= Number(query.offset)) {
      setQuery({ offset: Math.max(Math.ceil(total / PAGE_SIZE) - 1, 0) * PAGE_SIZE });
    }
  }, [list.data]);
  return list;
}

/** @param {number} total */
export function pager(total) {
  const { address, query } = route.get();
  const offset = Number(query.offset ?? 0);
  /** @param {string} label @param {number} to */
  const link = (label, to) =>
    to > -PAGE_SIZE && to < total
      ? html`
          <a class="button" href=${withQuery(address, { ...query, offset: Math.max(to, 0) })}>
            ${label}
          </a>
        `
      : html`
          <span />
        `;
  const [first, last, all] = [offset + 1, Math.min(offset + PAGE_SIZE, total), total].map((it) =>
    it.toLocaleString("en"),
  );
  return (
    total > PAGE_SIZE &&
    html`
      <nav class="pager" aria-label="Pages">
        ${link("Previous", offset - PAGE_SIZE)}
        <span class="muted">${first}–${last} of ${all}</span>
        ${link("Next", offset + PAGE_SIZE)}
      </nav>
    `
  );
}

/**
 * @template T
 * @param {{ items: T[], total: number }} page
 * @param {(item: T) => Content} row
 * @param {Content} none
 */
export const rows = ({ items, total }, row, none) =>
  total
    ? [
        html`
          <ul class="card rows">
            ${items.map(row)}
          </ul>
        `,
        pager(total),
      ]
    : none;

/**
 * @template T
 * @param {{ items: T[], total: number }} page
 * @param {(item: T) => Content} tile
 * @param {string} noMatch What a search that finds nothing says.
 */
export const tiles = ({ items, total }, tile, noMatch) =>
  total
    ? html`
        <ul class="tiles">
          ${items.map(tile)}
        </ul>
        ${pager(total)}
      `
    : html`
        <p class="muted">${noMatch}</p>
      `;

/** To a list, as it was left. @param {string} label @param {string} address */
export const backTo = (label, address) => html`
  <a class="back" href=${lastVisit(address)}>${icon("back")}${label}</a>
`;

/** @param {{ label: string }} props */
function Search({ label }) {
  const [timer, input] = [useRef(0), useRef(/** @type {HTMLInputElement | null} */ (null))];
  const { search = "" } = route.use().query;
  useEffect(() => () => clearTimeout(timer.current), []);
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = search;
  }, [search]);
  function onInput() {
    clearTimeout(timer.current);
    timer.current = setTimeout(() => setQuery({ search: input.current?.value }), TYPING_MS);
  }
  return field(label, { type: "search", ref: input, onInput });
}

/** @param {string} label */
export const searchBox = (label) => html`
  <${Search} label=${label} />
`;

/**
 * A choice that the address keeps.
 * @param {string} label
 * @param {string} name
 * @param {Record<string, string>} options
 */
export const filter = (label, name, options, usual = Object.keys(options)[0]) =>
  choice(label, options, {
    value: route.get().query[name] ?? usual,
    onChange: (/** @type {Typed} */ event) => setQuery({ [name]: event.currentTarget.value }),
  });
