// The API's reference, drawn from its OpenAPI document.

import { useGet } from "../core/data.js";
import { html, useState } from "../core/view.js";
import { badge, button, download, heading } from "./controls.js";
import { pending } from "./notices.js";

/** @typedef {Record<string, any>} Schema */

/** @type {Record<string, string>} */
const ROLES = { app: "Any key", admin: "Administrator" };

/** Text in which `backticks` mark code. */
const prose = (text = "") =>
  text.split("`").map((part, index) =>
    index % 2
      ? html`
          <code>${part}</code>
        `
      : part,
  );

/** @param {Schema} schema @returns {string} */
function typeName(schema) {
  if (schema.$ref) return schema.$ref.split("/").pop();
  const options = schema.anyOf ?? schema.oneOf;
  if (options) return options.map(typeName).join(" | ");
  if (schema.items) return `[${typeName(schema.items)}]`;
  if (schema.contentMediaType) return "file";
  return schema.enum?.join(" | ") ?? schema.type ?? "any";
}

/**
 * Its content is drawn only once it is open.
 * @param {{ summary: Content, draw: () => Content }} props
 */
function Folded({ summary, draw }) {
  const [wasOpened, setOpened] = useState(false);
  return html`
    <details onToggle=${() => setOpened(true)}>
      <summary>${summary}</summary>
      ${wasOpened && draw()}
    </details>
  `;
}

/** @param {Schema} member @param {Schema} schemas @returns {Content} */
function member({ name, schema, required }, schemas) {
  const note = (schema.default ?? null) !== null && ` Default: ${JSON.stringify(schema.default)}.`;
  const line = html`
    <code>${name}</code>
    <span class="muted">${typeName(schema)}${required && ", required"}</span>
    <p class="muted">${prose(schema.description)}${note}</p>
  `;
  const inner = JSON.stringify(schema).match(/(?<=#\/components\/schemas\/)[^"]+/g);
  const draw = () => inner?.map((each) => members(schemas[each], schemas));
  return html`
    <li>
      ${
        inner
          ? html`
              <${Folded} summary=${line} draw=${draw} />
            `
          : line
      }
    </li>
  `;
}

/** @param {Schema} schema @param {Schema} schemas @returns {Content} */
function members(schema, schemas) {
  if (schema.$ref) return members(schemas[typeName(schema)], schemas);
  if (schema.anyOf) return members(schema.anyOf[0], schemas);
  if (!schema.properties)
    return html`
      <p class="muted">${typeName(schema)}</p>
    `;
  const { properties, required = [] } = schema;
  const rows = [...new Set([...required, ...Object.keys(properties)])].map((name) =>
    member({ name, schema: properties[name], required: required.includes(name) }, schemas),
  );
  return html`
    <ul class="members">
      ${rows}
    </ul>
  `;
}

/** @param {string} title @param {Schema | undefined} body @param {Schema} schemas */
const bodies = (title, body, schemas) =>
  Object.entries(body?.content ?? {}).map(
    ([type, { schema }]) => html`
      <h3>
        ${title}
        <span class="muted">${type}</span>
      </h3>
      ${schema && members(schema, schemas)}
    `,
  );

/** @param {Schema} operation @param {Schema} schemas */
function operation({ method, path, parameters, requestBody, responses, ...rest }, schemas) {
  const summary = html`
    <code class="method">${method}</code>
    <code class="path">${path}</code>
    ${badge(ROLES[rest["x-role"]] ?? "Open")}
  `;
  const draw = () => html`
    <p>${prose(rest.description)}</p>
    ${
      parameters &&
      html`
        <h3>Parameters</h3>
        <ul class="members">
          ${parameters.map((/** @type {Schema} */ it) => member(it, schemas))}
        </ul>
      `
    }
    ${bodies("Request", requestBody, schemas)}
    ${Object.entries(responses).map(([code, reply]) =>
      bodies(code === "default" ? "Error" : `Reply ${code}`, reply, schemas),
    )}
  `;
  return html`
    <li><${Folded} summary=${summary} draw=${draw} /></li>
  `;
}

export function Reference() {
  const { data: api, error } = useGet("openapi.json");
  if (!api) return pending(error);
  /** @type {Schema[]} */
  const operations = Object.entries(api.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, details]) => ({ method, path, ...details })),
  );
  /** @param {string} tag */
  const section = (tag) => html`
    <h2>${tag}</h2>
    <ul class="card operations">
      ${operations
        .filter(({ tags }) => tags[0] === tag)
        .map((each) => operation(each, api.components.schemas))}
    </ul>
  `;
  const address = new URL("v1/recognize", location.href);
  const example = `curl -H "Authorization: Bearer $KEY" -F photo=@photo.jpg ${address}`;
  const save = () => download(new Blob([JSON.stringify(api, null, 2)]), "openapi.json");
  return html`
    ${heading("API", `Version ${api.info.version}`, button("Download openapi.json", save))}
    <pre class="card" tabindex="0">${example}</pre>
    ${[...new Set(operations.map(({ tags }) => tags[0]))].map(section)}
  `;
}
