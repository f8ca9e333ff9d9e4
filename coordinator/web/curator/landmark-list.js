// The list of landmarks as a file: out, and in after a preview.

import { formOf, persistently, post, send, withQuery } from "../core/api.js";
import { scope } from "../core/session.js";
import { html, useEffect, useState } from "../core/view.js";
import { capitalised, counted, sentence } from "../core/words.js";
import { badge, choice, chooser, download, field } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { loading } from "../parts/notices.js";
import { toast } from "../parts/toasts.js";
import { change } from "./changes.js";
import { chooseFields } from "./publishing.js";

const MOST_LISTED = 100;
const COLUMNS = ["name", "id", "latitude", "longitude"];
const PATIENCE = { patience: 300_000 };

export const exportList = () =>
  ask({
    title: "Export the landmarks",
    verb: "Download",
    content: choice(
      "Format",
      { csv: "CSV, for a spreadsheet", geojson: "GeoJSON, for a map" },
      { name: "format" },
    ),
    async submit({ format }) {
      const { content } = await send("GET", withQuery("v1/landmarks:export", { format }), PATIENCE);
      download(content, `landmarks.${format}`);
    },
  });

/** @param {Record<string, string>} answers */
function importPath({ crs, encoding, ...headings }, dry_run = false) {
  const column = COLUMNS.filter((it) => headings[it]).map((it) => `${it}=${headings[it]}`);
  return withQuery("v1/landmarks:import", { column, crs, encoding, dry_run });
}

/** @param {Required<Api["ImportReport"]>} report */
const tally = ({ added, updated, unchanged }) =>
  `${added} new, ${updated} changed, ${unchanged} unchanged`;

/** @param {Required<Api["ImportReport"]>} report */
const privacy = ({ private_fields: names }) =>
  names.length > 0 && `Private, until you publish them for apps: ${names.join(", ")}.`;

/** @param {Api["ImportChange"]} change */
const changeRow = ({ landmark, added, before, after }) => html`
  <li>
    <div>
      <strong dir="auto">${landmark}</strong>
      ${added ? badge("New", "good") : badge("Changed")}
      ${Object.entries(after)
        .filter(([name]) => !added || name !== "name")
        .map(
          ([name, now]) => html`
            <p class="muted">
              ${name.replace(/^field:/, "")}:
              <del>${before[name]}</del>
              ${now}
            </p>
          `,
        )}
    </div>
  </li>
`;

/** @param {Required<Api["ImportReport"]>} report */
function previewOf(report) {
  const columns = Object.entries(report.columns).map(
    ([name, heading]) => `${name} from “${heading}”`,
  );
  const removed = report.left_removed.map((name) => `${name} was removed or merged, and stays so`);
  const hidden = report.changes.length - MOST_LISTED;
  return html`
    <p>
      <strong>${tally(report)}.</strong>
      ${columns.length > 0 && `Read ${columns.join(", ")}.`}
    </p>
    ${
      privacy(report) &&
      html`
        <p class="banner">${privacy(report)}</p>
      `
    }
    <ul class="rows scrolling" tabindex="0">
      ${[...report.warnings, ...removed].slice(0, MOST_LISTED).map(
        (text) => html`
          <li class="banner warn">${sentence(text)}</li>
        `,
      )}
      ${report.changes.slice(0, MOST_LISTED).map(changeRow)}
      ${
        hidden > 0 &&
        html`
          <li class="muted">And ${counted(hidden, "more landmark")}.</li>
        `
      }
    </ul>
  `;
}

/** @param {{ table: File }} props */
function Preview({ table }) {
  const [answers, setAnswers] = useState({});
  const [shown, setShown] = useState(/** @type {Content} */ (null));
  useEffect(() => {
    const leaving = new AbortController();
    setShown(loading("Reading it…"));
    const options = { ...PATIENCE, signal: leaving.signal };
    persistently(() => post(importPath(answers, true), formOf({ table }), options))
      .then(
        previewOf,
        ({ message }) => html`
          <p class="problem">${sentence(message)}</p>
        `,
      )
      .then((content) => leaving.signal.aborted || setShown(content));
    return () => leaving.abort();
  }, [answers]);
  /** @param {string} label @param {string} name */
  const option = (label, name) =>
    field(label, {
      name,
      onChange: (/** @type {Typed} */ event) =>
        setAnswers({ ...answers, [name]: event.currentTarget.value }),
      // Enter shows the new preview, and imports nothing unseen.
      onKeyDown(/** @type {KeyboardEvent & Typed} */ event) {
        if (event.key !== "Enter") return;
        event.preventDefault();
        setAnswers({ ...answers, [name]: event.currentTarget.value });
      },
    });
  return html`
    <div class="stack" aria-live="polite">${shown}</div>
    <details>
      <summary>Is it read wrongly?</summary>
      <div class="pair">
        ${COLUMNS.map((name) => option(`${capitalised(name)}: its heading`, name))}
        ${option("Map grid, such as EPSG:27700", "crs")}
        ${option("Encoding, such as cp1251", "encoding")}
      </div>
    </details>
  `;
}

/** @param {Dropped[]} files */
const importList = ([{ file: table }]) =>
  ask({
    title: `Import ${table.name}`,
    verb: "Import",
    content: html`
      <${Preview} table=${table} />
    `,
    async submit(answers) {
      const report = await change("POST", importPath(answers), {
        body: formOf({ table }),
        ...PATIENCE,
      });
      const done = `Imported: ${tally(report)}`;
      if (privacy(report) && !scope.get())
        toast(`${done}. ${privacy(report)}`, { label: "Publish…", work: chooseFields });
      else toast(done);
    },
  });

export const importButton = () => chooser("Import", {}, importList);
